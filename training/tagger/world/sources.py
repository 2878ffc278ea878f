"""Reads the labelled sets, the ordinary prompts, and what earlier steps wrote."""

import json
from collections.abc import Iterator
from pathlib import Path
from typing import Any
from zlib import crc32

Row = dict[str, Any]
PROMPTS = ["xquad", "mintaka", "lobechat_agents", "opensource_guide", "xcopa", "awesome_prompts_zh"]
# Everyday prompts name few people, but these two sets are about people.
ENCYCLOPAEDIC = {"xquad", "mintaka"}
HELD_OUT_SHARE = 0.1


def read_rows(path: Path) -> list[Row]:
    return [json.loads(line) for line in path.open(encoding="utf-8")]


def labelled(data: Path, source: str) -> tuple[list[Row], list[Row]]:
    """The rows to train on, and those that are held out."""
    rows = read_rows(data / "pii" / "train" / f"{source}.jsonl")
    trained = int(len(rows) * (1 - HELD_OUT_SHARE))
    return rows[:trained], rows[trained:]


def prompts(data: Path) -> Iterator[tuple[str, str, str]]:
    """The source, language and text of each."""
    for source in PROMPTS:
        for row in read_rows(data / "prompts" / "train" / f"{source}.jsonl"):
            yield source, row.get("lang", ""), row["text"][:1200]
    for folder in ("request", "user-benign", "content-benign"):
        for path in sorted((Path(__file__).parents[2] / "corpus" / folder).glob("*.txt")):
            for line in path.read_text(encoding="utf-8").splitlines():
                yield "corpus", path.suffixes[0][1:], line.replace("\\n", "\n")[:1200]


def read_facts(work: Path, table: str = "words") -> dict[str, int]:
    lines = (line.split("\t") for line in (work / f"{table}.tsv").read_text(encoding="utf-8").splitlines())
    return {key: int(value) for key, value in lines}


def taught(work: Path) -> tuple[list[Row], list[Row]]:
    """The teacher's rows to train on, and those held out. No name is in both, as rows may be translations."""

    def surnames(row: Row) -> set[str]:
        return {row["text"][start:end].split()[-1].rstrip("s") for start, end in row["names"]}

    def is_held_out(row: Row) -> bool:
        return min(crc32(key.encode()) for key in surnames(row) or [row["text"]]) % 3 == 0

    rows = read_rows(work / "taught.jsonl")
    held_out = [row for row in rows if is_held_out(row)]
    reserved = set().union(*map(surnames, held_out))
    return [row for row in rows if not is_held_out(row) and not surnames(row) & reserved], held_out
