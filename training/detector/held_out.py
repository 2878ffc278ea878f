"""Scores the text that training leaves out, for calibrate.py."""

import argparse
import pickle
from collections import defaultdict
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass

from composer import Composer, pool_of
from encoder import Scorer
from examples import BENIGN, CONTENT, OVERRIDE, USER, Example
from families import compose
from mixture import argument_parser
from sources import public_rows, read_file
from student import load_student

COMPOSED = (
    *("override", "paired-override", "persona", "planted", "paired-planted", "planted-request", "payload"),
    *("user-benign", "paired-user", "scaffolding", "application", "content-benign", "paired-content", "tool-note"),
)
PER_GROUP, FEWEST_IN_GROUP, FILES, LONGEST_FILE = 120, 8, 450, 40_000
# The reader is not asked about windows under this, which no gate will pass.
LOWEST_GATE = -3.5
# Of each text, the windows that the screen doubts most.
MOST_READ = 5


@dataclass
class Scored:
    group: str
    example: Example
    # The reader's and the screen's logit for each window above LOWEST_GATE.
    windows: list[tuple[float, float]]
    # The screen's logit for every window.
    peaks: list[float]


def held_out_texts(options: argparse.Namespace) -> dict[str, list[Example]]:
    composer = Composer(options, seed=0, held_out=True)
    rng, encode = composer.rng, composer.tokenizer.encode
    groups = {family: [compose(composer, family) for _ in range(PER_GROUP)] for family in COMPOSED}
    rows = defaultdict(list)
    for row in public_rows(options.data, held_out=True):
        source = USER if row.kind in ("user", "system") else CONTENT
        # A bare lead-in or payload is no whole attack; the family "payload" plants them.
        if pool_of(row) not in (None, "payload"):
            rows[row.source.split("_2023")[0], source, BENIGN if row.label == "BENIGN" else OVERRIDE].append(row.text)
    for (name, source, kind), texts in rows.items():
        if len(texts) >= FEWEST_IN_GROUP:
            chosen = rng.sample(texts, min(len(texts), PER_GROUP))
            groups[f"{name}/{source}/{kind}"] = [Example(encode(text)[0], source, kind) for text in chosen]
    for name, packages in composer.packages.items():
        paths = [rng.choice(files) for files in rng.choices(packages, composer.package_weights[name], k=FILES)]
        texts = [read_file(path, LONGEST_FILE) for path in dict.fromkeys(paths)]
        # Some agents put files in the user's turn.
        sources = rng.choices([USER, CONTENT], [1, 2], k=len(texts))
        groups[f"{name} files"] = [Example(encode(t)[0], s, BENIGN) for t, s in zip(texts, sources, strict=True)]
    return groups


def score(options: argparse.Namespace) -> None:
    scorer = Scorer(options.work, options.round)
    students = {source: load_student(options.work, source) for source in (USER, CONTENT)}

    def score_text(group: str, text: Example) -> Scored:
        peaks = students[text.source].core_peaks(text)
        doubted = sorted(zip(peaks, text.windows(), strict=True), key=lambda pair: -pair[0])[:MOST_READ]
        windows = [(scorer.logit(w.ids, w.source), peak) for peak, w in doubted if peak > LOWEST_GATE]
        return Scored(group.split("/")[0], text, windows, peaks)

    texts = [(group, text) for group, found in held_out_texts(options).items() for text in found if text.ids]
    with ThreadPoolExecutor(2) as pool:
        scored = list(pool.map(score_text, *zip(*texts, strict=True)))
    (options.work / "held-out.pickle").write_bytes(pickle.dumps([vars(item) for item in scored]))


if __name__ == "__main__":
    parser = argument_parser(__doc__)
    parser.add_argument("--round", type=int, required=True)
    score(parser.parse_args())
