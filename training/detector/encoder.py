"""The transformer: six frozen layers that run in int8, six trained ones above them, and the heads."""

from functools import cache
from pathlib import Path

import numpy as np
import torch
from graph import Array, Graph, open_session
from huggingface_hub import hf_hub_download
from safetensors.torch import load_file
from tokens import END, START, WINDOW
from torch import Tensor, nn
from torch.nn import functional

BASE = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
WIDTH, HEADS, FROZEN, LAYERS = 384, 12, 6, 12
BASE_NAMES = {
    "query": "attention.self.query",
    "key": "attention.self.key",
    "value": "attention.self.value",
    "mix": "attention.output.dense",
    "mix_norm": "attention.output.LayerNorm",
    "up": "intermediate.dense",
    "down": "output.dense",
    "down_norm": "output.LayerNorm",
}


def base_file(name: str) -> Path:
    return Path(hf_hub_download(BASE, name))


@cache
def base_weights() -> dict[str, Tensor]:
    weights = load_file(base_file("model.safetensors"))
    return {name: value.clone() for name, value in weights.items() if "word_embeddings" not in name}


def arrays(module: nn.Module) -> list[Array]:
    return [parameter.detach().numpy() for parameter in module.parameters()]


class Layer(nn.Module):
    def __init__(self, index: int) -> None:
        super().__init__()
        self.query, self.key, self.value, self.mix = (nn.Linear(WIDTH, WIDTH) for _ in range(4))
        self.up, self.down = nn.Linear(WIDTH, 4 * WIDTH), nn.Linear(4 * WIDTH, WIDTH)
        self.mix_norm, self.down_norm = nn.LayerNorm(WIDTH, 1e-12), nn.LayerNorm(WIDTH, 1e-12)
        self.load_state_dict(
            {
                f"{ours}.{part}": base_weights()[f"encoder.layer.{index}.{theirs}.{part}"]
                for ours, theirs in BASE_NAMES.items()
                for part in ("weight", "bias")
            }
        )

    def forward(self, states: Tensor, lengths: list[int]) -> Tensor:
        """`states` holds a batch's windows end to end, so no time goes on padding."""
        projected = [p(states).view(1, -1, HEADS, WIDTH // HEADS) for p in (self.query, self.key, self.value)]
        windows = zip(*(p.transpose(1, 2).split(lengths, dim=2) for p in projected), strict=True)
        attended = torch.cat([functional.scaled_dot_product_attention(*w).transpose(1, 2) for w in windows], dim=1)
        states = self.mix_norm(states + self.mix(attended.view(-1, WIDTH)))
        return self.down_norm(states + self.down(functional.gelu(self.up(states))))

    def write(self, graph: Graph, states: str) -> str:
        projected = [graph.linear(states, *arrays(p)) for p in (self.query, self.key, self.value)]
        mixed = graph.linear(graph.op("MultiHeadAttention", *projected, num_heads=HEADS), *arrays(self.mix))
        # The fused SkipLayerNormalization is six times slower than these two operators.
        states = graph.op("LayerNormalization", graph.op("Add", mixed, states), *arrays(self.mix_norm), epsilon=1e-12)
        down = graph.linear(graph.op("Gelu", graph.linear(states, *arrays(self.up))), *arrays(self.down))
        return graph.op("LayerNormalization", graph.op("Add", down, states), *arrays(self.down_norm), epsilon=1e-12)


def write_frozen(graph: Graph, embeddings: Array, layers: int = FROZEN) -> str:
    base = {name.removeprefix("embeddings."): value.numpy() for name, value in base_weights().items()}
    positions = base["position_embeddings.weight"][: WINDOW + 2] + base["token_type_embeddings.weight"][0]
    used = graph.op("Slice", positions, np.array([0]), graph.op("Shape", "ids", start=1))
    states = graph.op("Add", graph.lookup(embeddings, "ids"), used)
    states = graph.op("LayerNormalization", states, base["LayerNorm.weight"], base["LayerNorm.bias"], epsilon=1e-12)
    for index in range(layers):
        states = Layer(index).write(graph, states)
    return states


def frozen_model(embeddings: Array, layers: int = FROZEN) -> bytes:
    graph = Graph()
    states = write_frozen(graph, embeddings, layers)
    return graph.serialise({"ids": ["batch", "tokens"]}, {"states": states})


def framed(ids: list[int]) -> Array:
    return np.array([[START, *ids, END]], np.int32)


class Encoder(nn.Module):
    """Gives each window four logits: attack, then which kind (override, planted, persona).

    It pools by attention, taught to point at the attack's tokens, so that one sentence is not
    averaged away by the text around it.
    """

    def __init__(self) -> None:
        super().__init__()
        self.source = nn.Parameter(torch.randn(2, WIDTH) * 0.05)
        self.layers = nn.ModuleList(Layer(index) for index in range(FROZEN, LAYERS))
        self.pointer = nn.Linear(WIDTH, 1)
        self.head = nn.Linear(WIDTH, 4)

    def forward(self, states: Tensor, lengths: list[int], sources: Tensor) -> tuple[Tensor, Tensor]:
        states = functional.dropout(states, 0.1, self.training)
        states = states + self.source[sources].repeat_interleave(torch.tensor(lengths), dim=0)
        for layer in self.layers:
            states = layer(states, lengths)
        pointed = self.pointer(states)[:, 0]
        pooled = [p.softmax(0) @ s for p, s in zip(pointed.split(lengths), states.split(lengths), strict=True)]
        return self.head(torch.stack(pooled)), pointed

    def to_onnx(self, embeddings: Array) -> bytes:
        graph = Graph()
        source = graph.op("Gather", self.source.detach().numpy(), "source")
        states = graph.op("Add", write_frozen(graph, embeddings), source)
        for layer in self.layers:
            assert isinstance(layer, Layer)
            states = layer.write(graph, states)
        states = graph.op("Squeeze", states, np.array([0]))
        weight, bias = arrays(self.pointer)
        pointed = graph.op("Gemm", weight, states, bias, transB=1)
        pooled = graph.op("MatMul", graph.op("Softmax", pointed), states)
        logits = graph.op("Gemm", pooled, *arrays(self.head), transB=1)
        return graph.serialise({"ids": [1, "tokens"], "source": [1]}, {"logits": logits, "tokens": pointed})


class Scorer:
    """A round's checkpoint, in int8 as it would ship."""

    def __init__(self, work: Path, round_number: int) -> None:
        encoder = Encoder()
        encoder.load_state_dict(torch.load(work / f"encoder-{round_number}.pt"))
        self.model = encoder.to_onnx(np.load(work / "embeddings.npy"))
        self.session = open_session(self.model)

    def read(self, ids: list[int], source: int) -> tuple[float, Array]:
        """The window's attack logit, and each token's."""
        logits, tokens = self.session.run(None, {"ids": framed(ids), "source": np.array([source], np.int32)})
        return float(logits[0, 0]), tokens[0, 1:-1]

    def logit(self, ids: list[int], source: int) -> float:
        return self.read(ids, source)[0]
