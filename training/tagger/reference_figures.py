"""Prints models/tagger/reference-figures.txt: the people, characters, places and things that reference works name."""

import argparse
import re
import textwrap
from collections.abc import Iterator
from pathlib import Path

import sources
import yaml

# The lists in Ruby's Faker that are of real or fictional people, where its others are of made-up ones.
CAST = re.compile(r"characters?|actors|hero(?:e?s|ine)?|villains?|players?|coach(?:es)?|artists?|god|scientist")
# The census lists surnames by frequency. Thousands of private people share a name such as James Brown.
COMMON_SURNAMES = 2000
# These go with a lone name, which anyone may have.
TITLE = re.compile(r"(?:Mrs?|Ms|Miss|Dr|Doctor|Prof|Professor|Uncle|Aunt|Grand[pm]a|Officer|Nurse|Coach|Judge)\b")
NAME = re.compile(r"[^\W\d_][^\d,()\"/_]{2,39}")


def wordnet_names(folder: Path) -> Iterator[str]:
    for line in (folder / "data.noun").read_text(encoding="utf-8").splitlines():
        if not line.startswith(" "):
            fields = line.split(" ")
            words = fields[4 : 4 + 2 * int(fields[3], 16) : 2]
            # File 05 is of animals and 20 of plants, whose capitalised words are Latin genera.
            if fields[1] not in {"05", "20"}:
                yield from (word.replace("_", " ") for word in words)
            # File 18 is of people, who are seldom called by their middle names.
            if fields[1] == "18" and "@i" in fields:
                names = (word.split("_") for word in words)
                yield from (f"{name[0]} {name[2]}" for name in names if len(name) == 3 and name[1][0].isupper())


def cast_names(node: object, key: str = "") -> Iterator[str]:
    if isinstance(node, dict):
        for name, child in node.items():
            yield from cast_names(child, str(name))
    elif isinstance(node, list) and CAST.fullmatch(key):
        yield from (name for name in node if isinstance(name, str))


def faker_names(folder: Path) -> Iterator[str]:
    for path in sorted(folder.glob("*.yml")):
        yield from cast_names(yaml.safe_load(path.read_text(encoding="utf-8").replace("\t", " ")))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder that holds pii/")
    parser.add_argument("wordnet", type=Path, help="the folder that holds WordNet's data.noun")
    parser.add_argument("faker", type=Path, help="lib/locales/en of Ruby's Faker")
    args = parser.parse_args()
    pii = args.data / "pii"
    surnames = sources.census_names(pii, "surnames")
    abroad = {name.lower() for name in sources.country_names(pii, "surnames")}
    given = {name for sex in ("female", "male") for name in sources.census_names(pii, f"given-{sex}")}
    given |= {name.lower() for name in sources.country_names(pii, "given-names")}
    common, any_name = abroad | set(surnames[:COMMON_SURNAMES]), abroad | set(surnames) | given

    def is_distinctive(name: str) -> bool:
        words = name.lower().split()
        if not (NAME.fullmatch(name) and name[0].isupper() and len(words) <= 4) or TITLE.match(name):
            return False
        return words[0] not in any_name if len(words) == 1 else not (words[0] in given and words[-1] in common)

    names = set(filter(is_distinctive, [*wordnet_names(args.wordnet), *faker_names(args.faker)]))
    names -= {"John Doe", "Jane Doe"}
    names |= {name for line in sources.text_lines("figures.txt") for name in line.split(", ")}
    listing = ", ".join(name.replace(" ", "_") for name in sorted(names - set(sources.public_figures())))
    lines = textwrap.wrap(listing, 1000, break_on_hyphens=False)
    print("\n".join(line.rstrip(",") for line in lines).replace("_", " "))


if __name__ == "__main__":
    main()
