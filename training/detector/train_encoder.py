"""Trains the transformer for one round on the windows that select_windows.py chose."""

import argparse
import pickle
import random
import time
from pathlib import Path

import numpy as np
import torch
from encoder import Encoder, framed, frozen_model
from examples import BENIGN, Example
from graph import open_session
from torch import Tensor, multiprocessing
from torch.nn import functional

BATCH = 24
SMOOTHING = 0.004
HAS_BFLOAT16 = torch.cpu._is_avx512_bf16_supported()


def loss_of(batch: list[Example], logits: Tensor, pointed: Tensor) -> Tensor:
    kinds = torch.tensor([example.kind for example in batch])
    target = (kinds != BENIGN).float() * (1 - 2 * SMOOTHING) + SMOOTHING
    judged = torch.tensor([not example.partial for example in batch]).float()
    attack = functional.binary_cross_entropy_with_logits(logits[:, 0], target, judged)
    kind = functional.cross_entropy(logits[:, 1:], kinds, ignore_index=BENIGN, reduction="sum") / len(batch)
    wanted, weights = [], []
    for example in batch:
        inside = torch.zeros(len(example.ids) + 2)
        inside[example.first + 1 : example.last + 1] = 1
        wanted.append(inside)
        is_known = example.kind == BENIGN or example.last > example.first
        weights.append(torch.full_like(inside, is_known / len(inside)))
    place = functional.binary_cross_entropy_with_logits(pointed, torch.cat(wanted), torch.cat(weights), reduction="sum")
    return attack + 0.3 * kind + place / len(batch)


def work_on(model: Encoder, examples: list[Example], options: argparse.Namespace, done: Tensor, rank: int) -> None:
    """Processes update shared weights without locks: two threads in step stall whenever a core is busy."""
    torch.set_num_threads(1)
    torch.set_flush_denormal(True)
    torch.manual_seed(rank)
    frozen = open_session(frozen_model(np.load(options.work / "embeddings.npy")))
    optimiser = torch.optim.AdamW(model.parameters(), betas=(0.9, 0.98), weight_decay=0.01, fused=True)
    steps, own_steps, average, tokens, began = len(examples) // BATCH, 0, 0.5, 0, time.time()
    while (step := int(done.add_(1)) - 1) < steps:
        own_steps += 1
        rate = options.rate + (options.final_rate - options.rate) * step / steps
        optimiser.param_groups[0]["lr"] = rate * min(1, own_steps / 25)
        batch = examples[step * BATCH : (step + 1) * BATCH]
        states = [torch.from_numpy(frozen.run(None, {"ids": framed(example.ids)})[0][0]) for example in batch]
        sources = torch.tensor([example.source for example in batch])
        with torch.autocast("cpu", enabled=HAS_BFLOAT16):
            logits, pointed = model(torch.cat(states), [len(s) for s in states], sources)
        loss = loss_of(batch, logits.float(), pointed.float())
        optimiser.zero_grad()
        loss.backward()
        torch.nn.utils.clip_grad_norm_(model.parameters(), 1.0, foreach=True)
        optimiser.step()
        average, tokens = 0.97 * average + 0.03 * loss.item(), tokens + sum(len(s) for s in states)
        if step % 50 == 49:
            print(f"{step + 1}/{steps} loss {average:.3f}, {tokens / (time.time() - began):.0f} tokens/s", flush=True)
            torch.save(model.state_dict(), options.work / f"encoder-{options.round}.pt")


def train(options: argparse.Namespace) -> None:
    torch.manual_seed(0)
    model = Encoder()
    if options.round > 0:
        model.load_state_dict(torch.load(options.work / f"encoder-{options.round - 1}.pt"))
    model.share_memory()
    examples = pickle.loads((options.work / f"windows-{options.round}.pickle").read_bytes())
    random.Random(options.round).shuffle(examples)
    done = torch.zeros(1, dtype=torch.int64).share_memory_()
    context = multiprocessing.get_context("fork")
    processes = [
        context.Process(target=work_on, args=(model, examples, options, done, rank))
        for rank in range(options.processes)
    ]
    for process in processes:
        process.start()
    for process in processes:
        process.join()
    if any(process.exitcode for process in processes):
        raise SystemExit("A training process failed; its error is above.")
    torch.save(model.state_dict(), options.work / f"encoder-{options.round}.pt")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--work", type=Path, required=True)
    parser.add_argument("--round", type=int, required=True)
    parser.add_argument("--rate", type=float, required=True)
    parser.add_argument("--final-rate", type=float, required=True)
    parser.add_argument("--processes", type=int, default=2)
    train(parser.parse_args())
