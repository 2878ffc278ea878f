"""Writes the two screens as one ONNX graph. They share their table, and the source picks the convolutions."""

import random
from pathlib import Path

import numpy as np
import torch
from encoder import arrays
from examples import CONTENT, USER
from graph import Graph
from sources import corpus_rows
from student import DILATIONS, Student, load_student
from tokens import Tokenizer
from torch import Tensor
from torch.nn import functional

SAMPLED_ROWS = 4000


def sample_of_pieces(work: Path) -> Tensor:
    """Attacks and harmless text in all the languages, to see how far the states range."""
    tokenizer = Tokenizer(work / "vocabulary.json")
    rows = [row for rows in corpus_rows(held_out=False).values() for row in rows]
    return torch.tensor(
        [piece for row in random.Random(0).sample(rows, SAMPLED_ROWS) for piece in tokenizer.encode(row.text)[0]]
    )


def write_screen(graph: Graph, student: Student, pieces: str, source: int, sample: Tensor) -> str:
    """Each range is fixed, so that a token scores the same in whichever block of its text it is screened."""
    seen = (student.project(student.features)[sample] + student.source[source]).T[None, :, None]
    states = graph.op("Add", pieces, graph.op("Gather", student.source.numpy(), "source"))
    for block, dilation in zip(student.blocks, DILATIONS, strict=True):
        weight, bias = arrays(block)
        added = functional.relu(block(seen))
        ranges = (float(seen.min()), float(seen.max())), (0.0, float(added.max()))
        states = graph.op("Add", states, graph.convolve(states, weight[:, :, 0], bias, dilation, *ranges))
        seen += added
    weight, bias = arrays(student.head)
    logits = graph.op("Add", graph.op("MatMul", states, np.ascontiguousarray(weight.T)), bias)
    return graph.op("Gather", logits, "source", axis=2)


@torch.no_grad()
def screens_to_onnx(work: Path) -> bytes:
    graph, sample, shared = Graph(), sample_of_pieces(work), load_student(work)
    pieces = graph.lookup(shared.project(shared.features).numpy(), "ids")
    branches = {}
    for name, source in (("then_branch", USER), ("else_branch", CONTENT)):
        branch, student = Graph(prefix=f"{name}_"), load_student(work, source).requires_grad_(False)
        if not torch.equal(student.project.weight, shared.project.weight):
            raise SystemExit("The screen for users is older than student.pt. Run train_student.py with --users again.")
        branches[name] = branch.as_branch(write_screen(branch, student, pieces, source, sample))
    logits = graph.op("If", graph.op("Equal", "source", np.array([USER], np.int32)), **branches)
    return graph.serialise({"ids": [1, "tokens"], "source": [1]}, {"logits": logits})
