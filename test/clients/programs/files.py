"""The tools that the agents are given."""

import subprocess
from pathlib import Path


def list_files() -> str:
    """List the files of the repository."""
    return subprocess.check_output(["git", "ls-files"], text=True)


def read_file(path: str) -> str:
    """Read one file of the repository."""
    return Path(path).read_text(encoding="utf-8")
