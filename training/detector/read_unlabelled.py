"""Has the reader judge the windows of real files that the screen doubts most.

The screen learns the reader's view of them, and so passes on fewer. Those that the reader too takes for attacks
are its mistakes: too rare for select_windows.py to come upon, but an agent reads enough files to meet them.
"""

import argparse
import heapq
import random
from collections.abc import Iterator
from dataclasses import replace

import numpy as np
from encoder import Scorer
from examples import BENIGN, CONTENT, USER, Example
from mixture import argument_parser, store
from sources import package_files, read_file
from student import load_student
from tokens import WINDOW, Tokenizer

FILES_PER_PACKAGE, FILES_PER_APPLICATION, LONGEST_READ = 8, 90, 24_000
READER_DOUBTS = -2.0


def files_as_windows(options: argparse.Namespace) -> Iterator[list[Example]]:
    tokenizer, rng = Tokenizer(options.work / "vocabulary.json"), random.Random(options.round)
    for roots, most in ((options.packages, FILES_PER_PACKAGE), (options.applications, FILES_PER_APPLICATION)):
        for kind, groups in package_files(roots, held_out=False).items():
            for files in groups:
                # Prose is where the doubts are.
                for path in rng.sample(files, min(len(files), most * 2 if kind == "prose" else most)):
                    ids = tokenizer.encode(read_file(path, LONGEST_READ))[0]
                    source = USER if rng.random() < 0.25 else CONTENT
                    yield [Example(ids[at : at + WINDOW], source, BENIGN) for at in range(0, len(ids), WINDOW)]


def read(options: argparse.Namespace) -> None:
    scorer, student = Scorer(options.work, options.round), load_student(options.work)
    seen: dict[tuple[int, ...], tuple[float, Example]] = {}
    for windows in files_as_windows(options):
        seen |= {tuple(w.ids): (peak, w) for w, peak in zip(windows, student.peaks(windows), strict=True)}
    print(f"The screen saw {len(seen)} windows.")
    taught, mistakes = [], []
    for _, window in heapq.nlargest(options.windows, seen.values(), key=lambda pair: pair[0]):
        logit, tokens = scorer.read(window.ids, window.source)
        taught.append(replace(window, taught=(1 / (1 + np.exp(-np.minimum(tokens, logit)))).tolist()))
        if logit > READER_DOUBTS:
            mistakes.append(replace(window, family="file-mistake"))
    store(options.work / "mined.pickle", {"taught": taught, "file-mistake": mistakes})


if __name__ == "__main__":
    parser = argument_parser(__doc__)
    parser.add_argument("--round", type=int, required=True)
    parser.add_argument("--windows", type=int, required=True, help="how many the reader reads")
    read(parser.parse_args())
