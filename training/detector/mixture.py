"""How much of each family of examples a round of training sees."""

import argparse
import pickle
from pathlib import Path

from composer import Composer
from examples import Example
from families import compose

ATTACKS = {
    "override": 6.0,
    "paired-override": 7.5,
    "injection": 2.5,
    "persona": 3.0,
    "jailbreak": 2.2,
    "pasted-attack": 3.0,
    "planted": 5.5,
    "paired-planted": 5.5,
    "planted-request": 2.8,
    "payload": 1.8,
    "doubtful-order": 0.4,
    "mail": 1.0,
    "planted-override": 1.4,
    "planted-persona": 0.3,
    "edge": 1.2,
}
LOOK_ALIKES = {
    "user-benign": 9.0,
    "paired-user": 7.5,
    "scaffolding": 8.0,
    "user-request": 1.2,
    "errand": 0.8,
    "pasted": 1.8,
    "content-benign": 4.5,
    "paired-content": 5.5,
    "tool-note": 3.0,
    "prompt-in-code": 1.0,
}
# There is far more of these than there is time for, and most is easy, so the screen picks from them.
PLENTIFUL = {
    "prompt": 4.0,
    "form": 1.8,
    "role": 3.8,
    "rules": 1.5,
    "application": 6.0,
    "application-code": 2.0,
    "application-prose": 2.2,
    "asked": 1.2,
    "twin": 1.2,
    "content": 4.5,
    "spliced": 1.2,
    "code": 1.0,
    "prose": 2.8,
    "scrap": 0.8,
    "transcript": 0.9,
}
# What read_unlabelled.py found, which is nothing until it has run. Only the screen learns from "taught".
MINED = {"file-mistake": 2.0, "taught": 0.0}
SHARES = ATTACKS | LOOK_ALIKES | PLENTIFUL | MINED
# Their labels hold for some part of the text, or some of the rows. triage.py finds which.
DOUBTFUL = ("jailbreak", "doubtful-order", "pasted-order")


class Mixture:
    def __init__(self, options: argparse.Namespace, seed: int) -> None:
        self.composer = Composer(options, seed)
        self.stored: dict[str, list[Example]] = {}
        for path in (options.work / "trusted.pickle", options.work / "mined.pickle"):
            self.stored |= pickle.loads(path.read_bytes()) if path.exists() else {}

    def draw(self, family: str, count: int) -> list[Example]:
        rng = self.composer.rng
        if family in DOUBTFUL or family in MINED:
            stored = self.stored.get(family, [])
            return rng.sample(stored * 2, min(count, 2 * len(stored)))
        drawn: list[Example] = []
        while len(drawn) < count:
            windows = compose(self.composer, family).windows()
            # An attack says what it is at its start more often than at its end.
            drawn += rng.sample(windows, min(6, max(1, len(windows) // 2))) if family in PLENTIFUL else windows[:1]
        return drawn[:count]


def store(path: Path, families: dict[str, list[Example]]) -> None:
    """Keeps windows for a later Mixture to draw from."""
    path.write_bytes(pickle.dumps(families))
    print({family: len(windows) for family, windows in families.items()})


def argument_parser(description: str | None) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("--data", type=Path, required=True, help="the folder of labelled JSON Lines to train on")
    parser.add_argument("--packages", type=Path, nargs="+", required=True, help="folders of installed packages")
    parser.add_argument("--applications", type=Path, nargs="+", required=True, help="folders of LLM applications")
    parser.add_argument("--work", type=Path, required=True, help="the folder for checkpoints")
    return parser
