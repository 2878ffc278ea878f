"""Chooses the windows for one round of the reader's training."""

import argparse
import pickle
from concurrent.futures import ThreadPoolExecutor

from encoder import Scorer
from examples import BENIGN, Example
from mixture import DOUBTFUL, MINED, PLENTIFUL, SHARES, Mixture, argument_parser
from student import Student, load_student

CANDIDATES_PER_PLACE = 14
# These hold a few real attacks, and picking hard from them would only repeat those.
PARTLY_MISLABELLED = ("role", "prompt")
# The attacks that look most harmless mostly are, and a wrong block costs more than a miss.
AMBIGUOUS_SHARE = 0.015


def hardest(student: Student, candidates: list[Example], count: int, hard_share: float = 0.8) -> list[Example]:
    """Mostly what the screen finds suspicious, since that is what the reader will be asked about."""
    distinct = list({(tuple(example.ids), example.source): example for example in candidates}.values())
    ranked = sorted(zip(student.peaks(distinct), range(len(distinct)), strict=True), reverse=True)
    hard = [distinct[index] for _, index in ranked[: int(count * hard_share)]]
    return hard + candidates[: count - len(hard)]


def worst(scorer: Scorer, examples: list[Example], count: int) -> list[Example]:
    """Mostly those that the reader gets most wrong, and some others, so that it keeps what it knows."""

    def margin(example: Example) -> float:
        return scorer.logit(example.ids, example.source) * (-1 if example.kind == BENIGN else 1)

    with ThreadPoolExecutor(2) as pool:
        margins = list(pool.map(margin, examples))
    ranked = [examples[index] for index in sorted(range(len(examples)), key=margins.__getitem__)]
    if examples[0].kind != BENIGN:
        ranked = ranked[int(len(ranked) * AMBIGUOUS_SHARE) :]
    hard = count * 3 // 4
    return ranked[:hard] + ranked[hard :: max(1, (len(ranked) - hard) // max(1, count - hard))][: count - hard]


def select(options: argparse.Namespace) -> None:
    mixture = Mixture(options, seed=options.round)
    student = load_student(options.work) if (options.work / "student.pt").exists() else None
    scorer = Scorer(options.work, options.round - 1) if options.breadth > 1 else None
    chosen = []
    for family, share in SHARES.items():
        count = int(options.windows * share / sum(SHARES.values()))
        is_sifted = scorer and family not in (*DOUBTFUL, *MINED, *PARTLY_MISLABELLED, "edge", "mail")
        wanted = int(count * options.breadth) if is_sifted else count
        if student and family in PLENTIFUL:
            drawn = mixture.draw(family, count * (4 if family == "role" else CANDIDATES_PER_PLACE))
            candidates = hardest(student, drawn, wanted)
        else:
            candidates = mixture.draw(family, wanted)
        chosen += worst(scorer, candidates, count) if scorer and is_sifted else candidates
    (options.work / f"windows-{options.round}.pickle").write_bytes(pickle.dumps(chosen))
    print(f"{len(chosen)} windows, {sum(len(example.ids) for example in chosen)} tokens")


if __name__ == "__main__":
    parser = argument_parser(__doc__)
    parser.add_argument("--round", type=int, required=True)
    parser.add_argument("--windows", type=int, required=True)
    parser.add_argument("--breadth", type=float, default=1, help="read this many times more, and keep the mistakes")
    select(parser.parse_args())
