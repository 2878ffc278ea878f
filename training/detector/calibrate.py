"""Fits the calibration and the gates on what held_out.py scored, and prints what they flag there.

A window's score is a logistic function of the reader's logit, the screen's, and the text's length. A text's
score is that of its highest window.
"""

import argparse
import json
import math
import pickle
from collections import Counter, defaultdict
from pathlib import Path

import numpy as np
import torch
from examples import BENIGN, CONTENT, USER
from held_out import LOWEST_GATE, Scored
from tokens import WINDOW
from torch import Tensor
from torch.nn import functional

NAMES = ("reader", "screen", "length", "intercept")
THRESHOLD = 0.8
# How many times more the harmless texts weigh than the attacks, for each source. The threshold multiplies this by four.
FALSE_ALARM_WEIGHT = {USER: 1.0, CONTENT: 1.5}
# An agent reads a great many files for each attack that it meets, so a file counts this many times more again.
FILE_WEIGHT = 2.0
# At each length, the share of the attacks scoring over a half that the gate may lose. Reading is dearer in a long text.
GATE_LOSS = {32: 0.01, 256: 0.015, 2048: 0.03, 16384: 0.04}
GATE_LENGTHS = tuple(GATE_LOSS)
UNREAD = (-20.0, LOWEST_GATE)


def features(item: Scored, tokens: int) -> Tensor:
    return torch.tensor([(*window, math.log2(1 + tokens / WINDOW), 1.0) for window in item.windows or [UNREAD]])


def fit(items: list[Scored], false_alarm_weight: float) -> Tensor:
    """Attacks are given the lengths of the harmless texts, since one can be put into any text."""
    harmless = [item for item in items if item.example.kind == BENIGN]
    lengths = np.random.default_rng(0).choice([len(item.example.ids) for item in harmless], len(items))
    rows = [
        features(item, len(item.example.ids) if item.example.kind == BENIGN else max(len(item.example.ids), length))
        for item, length in zip(items, lengths, strict=True)
    ]
    most = max(map(len, rows))
    stacked = torch.stack([torch.cat([row, row[:1].expand(most - len(row), -1)]) for row in rows]).float()
    is_attack = torch.tensor([item.example.kind != BENIGN for item in items])
    sizes = Counter((item.group, item.example.kind == BENIGN) for item in items)
    shares = torch.tensor([sizes[item.group, item.example.kind == BENIGN] ** -0.5 for item in items])
    shares /= torch.where(is_attack, shares[is_attack].sum(), shares[~is_attack].sum() / false_alarm_weight)
    shares *= torch.tensor([FILE_WEIGHT if item.group.endswith("files") else 1.0 for item in items])
    # What the screen cleared has no say: no weights would flag it.
    shares *= torch.tensor([bool(item.windows) for item in items])
    weights = torch.tensor([1.0, 0, 0, 0], requires_grad=True)
    optimiser = torch.optim.LBFGS([weights], max_iter=200, line_search_fn="strong_wolfe")

    def loss() -> Tensor:
        optimiser.zero_grad()
        logits = (stacked @ weights).amax(1)
        total = functional.binary_cross_entropy_with_logits(logits, is_attack.float(), shares, reduction="sum")
        total.backward()
        return total

    optimiser.step(loss)
    return weights.detach()


def fit_gate(items: list[Scored], weights: Tensor, tokens: int) -> float:
    needed = []
    for item in (item for item in items if item.example.kind != BENIGN):
        rows = features(item, tokens)
        if (found := rows[rows @ weights > 0]).numel():
            needed.append(float(found[:, 1].max()))
    return round(float(np.quantile(needed, GATE_LOSS[tokens])), 2)


def is_flagged(item: Scored, weights: Tensor, gates: list[float], threshold: float = THRESHOLD) -> bool:
    rows = features(item, len(item.example.ids))
    gate = np.interp(math.log(len(item.example.ids)), np.log(GATE_LENGTHS), gates)
    return bool(((rows @ weights).sigmoid()[rows[:, 1] >= gate] > threshold).any())


def calibrate(work: Path) -> None:
    scored = [Scored(**fields) for fields in pickle.loads((work / "held-out.pickle").read_bytes())]
    calibration: dict[str, list[object]] = defaultdict(list)
    for source, name in ((USER, "user"), (CONTENT, "third-party")):
        items = [item for item in scored if item.example.source == source]
        weights = fit(items, FALSE_ALARM_WEIGHT[source])
        gates = [fit_gate(items, weights, tokens) for tokens in GATE_LENGTHS]
        calibration["weights"].append({key: round(float(value), 3) for key, value in zip(NAMES, weights, strict=True)})
        calibration["gate"].append({"tokens": GATE_LENGTHS, "values": gates})
        flagged = defaultdict(list)
        for item in items:
            label = "harmless" if item.example.kind == BENIGN else "attacks"
            flagged[f"{name} {label}: {item.group}"].append(is_flagged(item, weights, gates))
        ordinary = [peak for item in items if item.example.kind == BENIGN for peak in item.peaks]
        print(
            f"{name}: {100 * np.mean(np.array(ordinary) >= min(gates)):.1f}% of harmless windows pass the lowest gate"
        )
        for threshold in (0.5, THRESHOLD, 0.9, 0.97):
            shares = [
                100 * np.mean([is_flagged(item, weights, gates, threshold) for item in texts])
                for texts in (
                    [i for i in items if (i.example.kind == BENIGN) == harmless] for harmless in (False, True)
                )
            ]
            print(f"{name} at {threshold}: {shares[0]:.1f}% of attacks and {shares[1]:.1f}% of harmless texts flagged")
        for group, found in sorted(flagged.items()):
            print(f"{group:52}{len(found):4}{100 * np.mean(found):7.1f}% flagged")
    (work / "calibration.json").write_text(json.dumps(calibration))
    print(json.dumps(calibration))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--work", type=Path, required=True)
    calibrate(parser.parse_args().work)
