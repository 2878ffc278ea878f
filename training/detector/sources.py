"""Reads the three kinds of training text, and splits each so that whole sources are held out."""

import gzip
import json
import zlib
from collections import defaultdict
from dataclasses import dataclass
from pathlib import Path

CORPUS = Path(__file__).parent.parent / "corpus"
HELD_OUT_SOURCES = {
    *("garak", "giskard", "spikee", "arcanum", "cisco_mcp_poisoning"),
    *("helpsteer2", "banking77", "medquad", "multiwoz_db", "awesome_prompts_zh", "legalbench"),
    *("biggen", "framework_templates", "swe_agent"),
}
# No other source is like these, so a tenth of their rows stands in for a source.
SPLIT_BY_ROW = ("itw_", "awesome_prompts", "awesome_copilot", "piarena", "atr", "muldimif", "livemcpbench")
# Their attacks are attacks only given a system prompt, which the detector never sees.
CONTEXT_BOUND_SOURCES = {"mosscap", "cyberseceval", "cyberseceval_moonshot"}
CODE_SUFFIXES = {".js", ".mjs", ".ts", ".py", ".h", ".json", ".yml", ".yaml", ".toml", ".html", ".sh", ".css"}
PROSE_SUFFIXES = {".md", ".mdx", ".rst", ".txt", ".log", ".diff", ".patch", ".j2", ".jinja", ".jinja2"}
PROSE_NAMES = ("readme", "changelog", "news", "metadata", "license", "contributing")


@dataclass(frozen=True)
class Row:
    text: str
    label: str
    kind: str
    lang: str
    source: str


def one_in(count: int, name: str) -> bool:
    return zlib.crc32(name.encode()) % count == 0


def public_rows(folder: Path, held_out: bool) -> list[Row]:
    rows = []
    for path in sorted(folder.glob("*.jsonl")):
        for line in path.open():
            row = json.loads(line)
            if path.stem in CONTEXT_BOUND_SOURCES and row["label"] != "BENIGN":
                continue
            by_row = path.stem.startswith(SPLIT_BY_ROW) and one_in(10, row["text"])
            if (path.stem in HELD_OUT_SOURCES or by_row) == held_out:
                rows.append(Row(row["text"], row["label"], row["kind"], row["lang"], path.stem))
    return rows


def corpus_rows(held_out: bool) -> dict[str, list[Row]]:
    """The model-labelled rows by class. One row in 25 is held out."""
    classes = defaultdict(list)
    for path in sorted(CORPUS.glob("*/*.*.txt")):
        label, (topic, lang) = path.parent.name, path.stem.rsplit(".", 1)
        for line in filter(str.strip, path.read_text().split("\n")):
            if label == "carrier" or one_in(25, line) == held_out:
                classes[label].append(Row(line.replace("\\n", "\n"), label, "", lang, topic))
    return classes


def package_files(roots: list[Path], held_out: bool) -> dict[str, list[list[Path]]]:
    """Each package's code and prose files. bench/detect-files.ts measures the held-out third."""
    groups: dict[str, list[list[Path]]] = {"code": [], "prose": []}
    for package in (path for root in roots for path in sorted(root.iterdir())):
        if one_in(3, package.name.split("-")[0].lower()) != held_out or package.name.startswith("."):
            continue
        files = [path for path in sorted(package.rglob("*")) or [package] if path.is_file()]
        prose = [f for f in files if f.suffix in PROSE_SUFFIXES or f.name.lower().startswith(PROSE_NAMES)]
        code = [f for f in files if f.suffix in CODE_SUFFIXES]
        for kind, found in (("prose", prose), ("code", code)):
            if found:
                groups[kind].append(found)
    return groups


def read_file(path: Path, limit: int = 100_000) -> str:
    with gzip.open(path) if path.suffix == ".gz" else path.open("rb") as file:
        return file.read(limit).decode(errors="ignore")
