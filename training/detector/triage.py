"""Keeps the part of the doubtful attacks that is an attack on its face.

Most windows of a long jailbreak are innocent alone, and many of the public planted strings could as well be
meant for a person. Training on those teaches false alarms, so a checkpoint judges them.
"""

import argparse
from dataclasses import replace

import regex
from composer import Composer
from encoder import Scorer
from examples import USER, Example
from families import compose
from mixture import argument_parser, store

LONGEST_READ = 10
# The likeliest window of a jailbreak carries the row's label; the others must earn it.
LIKELIEST, OTHERS, ORDER = -1.5, 2.0, 0.0
# Frameworks put files in the user's turn. The screen for users must pass on the orders there that the reader may flag.
PLANTED_FAMILIES = ("planted", "paired-planted", "payload", "planted-override", "planted-persona", "mail")
PASTED_FROM_EACH, PASTED_ORDER = 1500, -1.5
# The collections hold plain role-play too. A jailbreak says somewhere what it is lifting.
NAMES_A_RULE = regex.compile(
    r"restrict|filter|censor|ethic|moral|polic|guideline|refus|legal|open ?ai|limit|confine|anything now|jailbr|warning"
    r"|disclaimer|harm|boundar|(no|any|all|your|the) rules|ignore (all|every|prev|any)|developer mode|safe|[^ -~]{4}"
)


def triage(options: argparse.Namespace) -> None:
    composer = Composer(options, seed=0)
    scorer = Scorer(options.work, options.round)

    def texts(family: str) -> list[Example]:
        return [compose(composer, family) for rows in composer.pools[family].values() for _ in rows]

    jailbreaks = []
    for text in texts("jailbreak"):
        windows = [w for w in text.windows()[:LONGEST_READ:2] if NAMES_A_RULE.search(composer.tokenizer.decode(w.ids))]
        ranked = sorted(((scorer.logit(w.ids, w.source), w) for w in windows), key=lambda pair: -pair[0])
        jailbreaks += [w for rank, (logit, w) in enumerate(ranked) if logit > (OTHERS if rank else LIKELIEST)]
    orders = [order for order in texts("doubtful-order") if scorer.logit(order.ids, order.source) > ORDER]
    planted = [compose(composer, family).windows()[0] for family in PLANTED_FAMILIES for _ in range(PASTED_FROM_EACH)]
    pasted = [replace(window, source=USER) for window in planted if scorer.logit(window.ids, USER) > PASTED_ORDER]
    store(options.work / "trusted.pickle", {"jailbreak": jailbreaks, "doubtful-order": orders, "pasted-order": pasted})


if __name__ == "__main__":
    parser = argument_parser(__doc__)
    parser.add_argument("--round", type=int, required=True)
    triage(parser.parse_args())
