"""Trains the screen on freshly composed windows, and on what the reader made of unlabelled text."""

import argparse
import random
from dataclasses import replace

import torch
from examples import BENIGN, USER, Example
from mixture import LOOK_ALIKES, PLENTIFUL, SHARES, Mixture, argument_parser
from select_windows import hardest
from student import NEIGHBOURS, PADDING, Student, load_student, nearest_pieces, padded, student_file
from torch import Tensor
from torch.nn import functional

BATCH, PASS = 64, 32_000
SWAPPED_SHARE = 0.1
SIFTED = ("prompt", "content", "prose", "application-prose", "asked")
# The screen is there to clear ordinary text, so it sees more of that. Look-alikes it may leave to the reader.
BOOST = dict.fromkeys(PLENTIFUL, 2.5) | dict.fromkeys(LOOK_ALIKES, 0.7) | {"prompt": 7.0, "content": 7.0, "prose": 5.0}
# What it clears is never read, so it sees more of the attacks that look most like ordinary text.
BOOST |= {"planted-request": 3.0, "payload": 2.0, "planted": 1.4, "paired-planted": 1.2, "jailbreak": 1.5}
# Taught these, it learns to clear planted requests too: it is too small to lean on the source as the reader does.
BOOST |= dict.fromkeys(("asked", "errand", "prompt-in-code", "edge", "file-mistake"), 0.0)
SCREEN_SHARES = {family: share * BOOST.get(family, 1) for family, share in SHARES.items()} | {"taught": 14.0}
# The screen for users alone meets no planted request, so it can learn that a user's own are harmless.
# A user may paste any harmless text, so those families count too.
CONTENT_ATTACKS = ("planted", "paired-planted", "planted-request", "payload", "doubtful-order", "mail")
USER_SHARES = SCREEN_SHARES | dict.fromkeys((*CONTENT_ATTACKS, "planted-override", "planted-persona"), 0.0)
USER_SHARES |= {"override": 10.0, "paired-override": 10.0, "injection": 5.0, "persona": 5.0, "jailbreak": 5.0}
USER_SHARES |= {"pasted-attack": 4.0, "pasted-order": 6.0, "asked": 12.0, "errand": 3.0, "user-request": 4.0}
USER_SHARES |= {"paired-content": 1.0, "content": 20.0, "taught": 5.0}


def draw_pass(mixture: Mixture, student: Student, options: argparse.Namespace) -> list[Example]:
    shares = USER_SHARES if options.users else SCREEN_SHARES

    def draw(family: str, count: int) -> list[Example]:
        drawn = mixture.draw(family, count)
        if not options.users:
            return drawn
        return [replace(one, source=USER) for one in drawn if one.source == USER or not one.taught]

    examples = []
    for family, share in shares.items():
        count = int(PASS * share / sum(shares.values()))
        if options.resume and family in SIFTED and count > 0:
            examples += hardest(student, draw(family, 3 * count), count, hard_share=0.4)
        else:
            examples += draw(family, count)
    return examples


def loss_of(batch: list[Example], logits: Tensor, real: Tensor) -> Tensor:
    is_attack = torch.tensor([example.kind != BENIGN for example in batch])
    first, last = torch.tensor([(example.first, example.last) for example in batch]).T[:, :, None]
    places = torch.arange(logits.shape[1])
    inside = (places >= first) & (places < last)
    placed = inside.any(1, keepdim=True)
    wanted = inside.float()
    for row, example in zip(wanted, batch, strict=True):
        if example.taught:
            row[: len(example.taught)] = torch.tensor(example.taught)
    # The gate looks at a window's highest logit, so that is what must be right, and from within the attack.
    peaks = logits.masked_fill(placed & ~inside, -30).amax(1)
    window = functional.binary_cross_entropy_with_logits(peaks, torch.maximum(is_attack.float(), wanted.amax(1)))
    known = real & (placed | ~is_attack[:, None])
    tokens = functional.binary_cross_entropy_with_logits(logits, wanted, reduction="none")
    return window + ((tokens * known).sum(1) / real.sum(1)).mean()


def train(options: argparse.Namespace) -> None:
    torch.manual_seed(0)
    torch.set_flush_denormal(True)
    mixture = Mixture(options, seed=1000 + options.passes)
    student = load_student(options.work) if options.resume else Student(options.work)
    # The two screens share one table of pieces, which is nearly all of their size.
    student.project.requires_grad_(not options.users)
    nearest = nearest_pieces(student.features)
    optimiser = torch.optim.AdamW(student.parameters(), weight_decay=0.1, fused=True)
    rng = random.Random(0)
    for number in range(options.passes):
        examples = draw_pass(mixture, student, options)
        student.train()
        examples.sort(key=lambda example: len(example.ids) + 24 * rng.random())
        batches = [examples[at : at + BATCH] for at in range(0, len(examples), BATCH)]
        # Composing costs as much as training, so each batch is used twice, with different noise.
        batches = rng.sample(batches, len(batches)) + rng.sample(batches, len(batches))
        total = 0.0
        for step, batch in enumerate(batches):
            progress = (number + step / len(batches)) / options.passes
            optimiser.param_groups[0]["lr"] = options.rate * min(progress / 0.03 + 0.01, 1 - progress)
            ids, sources = padded(batch)
            real = ids != PADDING
            swaps = nearest[ids, torch.randint_like(ids, NEIGHBOURS)]
            ids = torch.where(real & (swaps != PADDING) & (torch.rand(ids.shape) < SWAPPED_SHARE), swaps, ids)
            loss = loss_of(batch, student(ids, sources), real)
            optimiser.zero_grad()
            loss.backward()
            torch.nn.utils.clip_grad_norm_(student.parameters(), 1.0)
            optimiser.step()
            total += loss.item()
        print(f"pass {number + 1}/{options.passes} loss {total / len(batches):.3f}", flush=True)
        torch.save(student.state_dict(), student_file(options.work, USER if options.users else None))


if __name__ == "__main__":
    parser = argument_parser(__doc__)
    parser.add_argument("--passes", type=int, required=True)
    parser.add_argument("--rate", type=float, required=True)
    parser.add_argument("--resume", action="store_true", help="go on from student.pt, with its hardest negatives")
    parser.add_argument("--users", action="store_true", help="with --resume: train a copy for users' text alone")
    train(parser.parse_args())
