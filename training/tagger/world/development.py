"""Writes the text that is never trained on to WORK/development, for bench/mask-accuracy.ts.

In development/*.txt, which is model-written, ⟦ ⟧ marks a name and ⟨ ⟩ a place or an organisation.
"""

import argparse
import json
import re
from collections.abc import Iterator
from pathlib import Path

from sources import Row, labelled, taught

OTHER_SETS = [
    "ar-newsfane",
    "hi-hiner",
    "ja-stockmark-wikipedia",
    "ko-klue",
    "pt-bosque",
    "ru-factrueval",
    "zh-gsdsimp",
]


def written_row(line: str) -> Row:
    spans = []
    for count, mark in enumerate(re.finditer("[⟦⟨].*?[⟧⟩]", line)):
        start, kind = mark.start() - 2 * count, "PERSON" if mark[0][0] == "⟦" else "OTHER"
        spans.append({"start": start, "end": start + len(mark[0]) - 2, "type": kind})
    return {"text": re.sub("[⟦⟧⟨⟩]", "", line), "spans": spans}


def taught_row(row: Row) -> Row:
    """A word that the teacher is unsure of counts as neither right nor wrong."""
    others = [found.span() for other in row["others"] for found in re.finditer(re.escape(other), row["text"])]
    kinds = {"PERSON": row["names"], "OTHER": row["unsure"] + others}
    spans = [{"start": start, "end": end, "type": kind} for kind, places in kinds.items() for start, end in places]
    return {"text": row["text"], "spans": spans}


def all_sets(data: Path, work: Path) -> Iterator[tuple[str, list[Row]]]:
    for path in (Path(__file__).parent / "development").glob("*.txt"):
        yield f"{path.stem}-written", [written_row(line) for line in path.read_text(encoding="utf-8").splitlines()]
        yield f"{path.stem}-taught", [taught_row(row) for row in taught(work)[1] if row["language"] == path.stem]
    for source in OTHER_SETS:
        yield source, labelled(data, source)[1]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    for name in ("data", "work"):
        parser.add_argument(name, type=Path)
    args = parser.parse_args()
    folder = args.work / "development"
    folder.mkdir(exist_ok=True)
    for name, rows in all_sets(args.data, args.work):
        lines = (json.dumps(row, ensure_ascii=False) + "\n" for row in rows)
        (folder / f"{name}.jsonl").write_text("".join(lines), encoding="utf-8")


if __name__ == "__main__":
    main()
