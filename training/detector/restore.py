"""Turns an exported model back into checkpoints, so that training can go on from it. Run vocabulary.py first."""

import argparse
import json
from pathlib import Path

import onnx
import torch
from encoder import FROZEN, Encoder
from student import Student
from torch import Tensor
from torch.nn import functional

LINEAR = ("query", "key", "value", "mix", "up", "down")
NORMS = ("mix_norm", "down_norm")


class Exported:
    def __init__(self, path: Path) -> None:
        graph = onnx.load(path).graph
        # Of the two screens, the one that learnt both sources. The other is trained from it.
        graphs = [graph, *(field.g for node in graph.node for field in node.attribute if field.name == "else_branch")]
        self.nodes = [node for part in graphs for node in part.node]
        constants = [value for part in graphs for value in part.initializer]
        self.values = {value.name: torch.tensor(onnx.numpy_helper.to_array(value)) for value in constants}

    def constants(self, kind: str, reading: str | None = None) -> list[list[Tensor]]:
        """The constant inputs of each operator of a kind, in the order that graph.py wrote them."""
        nodes = [node for node in self.nodes if node.op_type == kind and reading in (None, *node.input)]
        return [[self.values[name] for name in node.input if name in self.values] for node in nodes]

    def table(self) -> Tensor:
        (rows,), (scale,) = self.constants("Gather", "ids")
        return rows * scale

    def source(self) -> Tensor:
        return self.constants("Gather", "source")[0][0]


def weight_and_bias(name: str, weight: Tensor, bias: Tensor) -> dict[str, Tensor]:
    return {f"{name}.weight": weight, f"{name}.bias": bias}


def restore_encoder(exported: Exported) -> Encoder:
    pointer, head = exported.constants("Gemm")
    state = {"source": exported.source()} | weight_and_bias("pointer", *pointer) | weight_and_bias("head", *head)
    linears = exported.constants("DynamicQuantizeMatMul")[FROZEN * len(LINEAR) :]
    for at, (rounded, scale, _, bias) in enumerate(linears):
        # Each weight starts anywhere in its step. From the middle, the next export would round small updates away.
        spread = (rounded + torch.rand(rounded.shape) - 0.5).clamp(-63, 63)
        state |= weight_and_bias(f"layers.{at // len(LINEAR)}.{LINEAR[at % len(LINEAR)]}", (spread * scale).T, bias)
    for at, norm in enumerate(exported.constants("LayerNormalization")[1 + FROZEN * len(NORMS) :]):
        state |= weight_and_bias(f"layers.{at // len(NORMS)}.{NORMS[at % len(NORMS)]}", *norm)
    encoder = Encoder()
    encoder.load_state_dict(state)
    return encoder


def pieces_of(folder: Path) -> dict[str, int]:
    return {piece: at for at, piece in enumerate(json.loads((folder / "vocabulary.json").read_text())["pieces"])}


def screen_layers(exported: Exported) -> list[list[Tensor]]:
    """The weight and the bias of each convolution, and then of the head."""
    if in_floats := exported.constants("Conv"):
        # In format 2 both sources share one head.
        *blocks, (weight, bias) = in_floats
        return [*blocks, [weight[:, :, 0].expand(2, -1), bias.expand(2)]]
    blocks = [
        [rounded * scale[:, None, None], offset * scale * given]
        for given, _, rounded, scale, *_, offset in exported.constants("QLinearConv")
    ]
    return [*blocks, [exported.constants("MatMul")[0][0].T, exported.constants("Add")[-1][0]]]


def restore_student(model: Path, work: Path) -> Student:
    exported, student = Exported(model / "student.onnx"), Student(work)
    # The export holds the projected features, so the projection is solved for, on the pieces of both vocabularies.
    old, new = pieces_of(model), pieces_of(work)
    common = [piece for piece in old if piece in new]
    features = functional.pad(student.features[[new[piece] for piece in common]], (0, 1), value=1)
    table = exported.table()[[old[piece] for piece in common]]
    solved = torch.linalg.lstsq(features.double(), table.double()).solution.float()
    *blocks, (weight, bias) = screen_layers(exported)
    state = {"source": exported.source()} | weight_and_bias("project", solved[:-1].T, solved[-1])
    state |= weight_and_bias("head", weight, bias)
    for at, (weight, bias) in enumerate(blocks):
        state |= weight_and_bias(f"blocks.{at}", weight[:, :, None], bias)
    student.load_state_dict(state)
    return student


def restore(model: Path, work: Path, round_number: int) -> None:
    torch.manual_seed(0)
    torch.save(restore_encoder(Exported(model / "encoder.onnx")).state_dict(), work / f"encoder-{round_number}.pt")
    torch.save(restore_student(model, work).state_dict(), work / "student.pt")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--model", type=Path, required=True, help="a folder that export.py wrote")
    parser.add_argument("--work", type=Path, required=True)
    parser.add_argument("--round", type=int, required=True, help="the round that the checkpoint counts as")
    arguments = parser.parse_args()
    restore(arguments.model, arguments.work, arguments.round)
