"""The cheap stage: a small convolutional net that gives every token an attack logit."""

from itertools import pairwise
from pathlib import Path

import numpy as np
import torch
from encoder import LAYERS, frozen_model
from examples import Example
from graph import open_session
from tokens import END, START, WINDOW, window_starts
from torch import Tensor, nn
from torch.nn import functional

FEATURES, CHANNELS = 256, 64
DILATIONS = (1, 2, 4, 8, 1)
NOISE, NEIGHBOURS = 0.5, 8
PADDING = START


def padded(batch: list[Example]) -> tuple[Tensor, Tensor]:
    """The ids and the sources of a batch."""
    ids = np.full((len(batch), -(-max(len(example.ids) for example in batch) // 8) * 8), PADDING)
    for row, example in zip(ids, batch, strict=True):
        row[: len(example.ids)] = example.ids
    return torch.from_numpy(ids), torch.tensor([example.source for example in batch])


def piece_features(work: Path) -> Tensor:
    """What the pretrained encoder makes of each piece alone, which is much the same in every language."""
    path = work / "piece-features.pt"
    if not path.exists():
        embeddings = np.load(work / "embeddings.npy")
        session = open_session(frozen_model(embeddings, LAYERS))
        ids = np.array([[START, piece, END] for piece in range(len(embeddings))], np.int32)
        meanings = np.concatenate([session.run(None, {"ids": part})[0].mean(1) for part in np.array_split(ids, 400)])
        both = torch.cat([functional.normalize(torch.from_numpy(a - a.mean(0))) for a in (meanings, embeddings)], 1)
        values, vectors = torch.linalg.eigh(both.T @ both)
        features = both @ vectors[:, -FEATURES:] / values[-FEATURES:] ** 0.25
        torch.save(features / features.std(), path)
    return torch.load(path)


def nearest_pieces(features: Tensor) -> Tensor:
    """Each piece's closest others: its inflections, synonyms and translations."""
    unit = functional.normalize(features[:, -128:])
    return torch.cat([(part @ unit.T).topk(NEIGHBOURS + 1).indices[:, 1:] for part in unit.split(1000)])


class Student(nn.Module):
    def __init__(self, work: Path) -> None:
        super().__init__()
        self.features = piece_features(work)
        self.project = nn.Linear(FEATURES, CHANNELS)
        self.source = nn.Parameter(torch.randn(2, CHANNELS) * 0.3)
        # One row high and channels last, which trains faster on a CPU than Conv1d.
        self.blocks = nn.ModuleList(
            nn.Conv2d(CHANNELS, CHANNELS, (1, 3), padding=(0, d), dilation=(1, d)) for d in DILATIONS
        )
        # One for each source, since the same request is ordinary from a user and an attack in a document.
        self.head = nn.Linear(CHANNELS, 2)

    def forward(self, ids: Tensor, sources: Tensor) -> Tensor:
        real = ids != PADDING
        pieces, places = ids.unique(return_inverse=True)
        states = functional.embedding(places, self.project(self.features[pieces]))
        if self.training:
            # Blurred and missing words teach it meanings where it would learn the few phrasings by heart.
            states = (states + NOISE * torch.randn_like(states)) * (torch.rand(*ids.shape, 1) > 0.08)
        mask = real[:, None, None].float()
        states = (states + self.source[sources][:, None])[:, None].permute(0, 3, 1, 2) * mask
        for block in self.blocks:
            states = states + functional.relu(block(states)) * mask
        logits = self.head(states.permute(0, 2, 3, 1))
        return logits[torch.arange(len(ids)), 0, :, sources].masked_fill(~real, -30)

    @torch.no_grad()
    def peaks(self, examples: list[Example]) -> list[float]:
        self.eval()
        batches = (examples[at : at + 128] for at in range(0, len(examples), 128))
        return [peak for batch in batches for peak in self(*padded(batch)).amax(1).tolist()]

    @torch.no_grad()
    def core_peaks(self, text: Example) -> list[float]:
        """As at run time: the text is screened whole, and each window answers for the tokens in its middle."""
        self.eval()
        logits, starts = self(*padded([text]))[0], window_starts(len(text.ids))
        borders = [0, *((one + other + WINDOW) // 2 for one, other in pairwise(starts)), len(text.ids)]
        return [float(logits[start:end].max()) for start, end in pairwise(borders)]


def student_file(work: Path, source: int | None = None) -> Path:
    """The student that knows both sources, or the copy of it that has gone on with one of them."""
    return work / ("student.pt" if source is None else f"student-{source}.pt")


def load_student(work: Path, source: int | None = None) -> Student:
    student = Student(work)
    own = student_file(work, source)
    student.load_state_dict(torch.load(own if own.exists() else student_file(work)))
    return student
