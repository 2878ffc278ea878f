"""Writes WORK/taught.jsonl: German, French and Spanish text, labelled by a model too large to ship.

The model is a small classifier on top of multilingual BERT. It learns from English and Portuguese, and BERT carries
that over to the other languages.
"""

import argparse
import json
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import torch
from sources import ENCYCLOPAEDIC, labelled, prompts
from transformers import AutoModel, AutoTokenizer

ENCODER = "google-bert/bert-base-multilingual-cased"
# The middle layers are the most alike across languages.
LAYERS = 8
LABELS = {"PERSON": 1, "OTHER": 2}
ROWS_LEARNT = {"en-wikigold": 1000, "pt-bosque": 900}
SURE, UNSURE = 0.7, 0.15
INNER_CAPITAL = re.compile(r"[^.!?] [A-ZÀ-Ý][a-zß-ÿ]")

Words = tuple[list[tuple[int, int]], torch.Tensor]


def encoded(texts: list[str]) -> list[Words]:
    """For each text, the places of its words and a vector for each."""
    tokenizer = AutoTokenizer.from_pretrained(ENCODER)
    model = AutoModel.from_pretrained(ENCODER, num_hidden_layers=LAYERS).eval()
    results: dict[int, Words] = {}
    for batch in torch.tensor([len(text) for text in texts]).argsort().split(8):
        tokens = tokenizer([texts[index] for index in batch], padding=True, truncation=True, return_tensors="pt")
        with torch.no_grad():
            states = model(**tokens).last_hidden_state
        for row, index in enumerate(batch.tolist()):
            words = sorted({word for word in tokens.word_ids(row) if word is not None})
            vectors = [states[row, slice(*tokens.word_to_tokens(row, word))].mean(0) for word in words]
            results[index] = [tuple(tokens.word_to_chars(row, word)) for word in words], torch.stack(vectors)
    return [results[index] for index in range(len(texts))]


def centred(texts: list[str]) -> list[Words]:
    """Most of what tells one language from another lies in its mean vector."""
    words = encoded(texts)
    mean = torch.cat([vectors for _, vectors in words]).mean(0)
    return [(places, vectors - mean) for places, vectors in words]


def trained_classifier(data: Path) -> torch.nn.Module:
    inputs, labels = [], []
    for source, count in ROWS_LEARNT.items():
        rows = [row for row in labelled(data, source)[0] if row["spans"]][:count]
        for row, (places, vectors) in zip(rows, centred([row["text"] for row in rows]), strict=True):
            inputs.append(vectors)
            for start, _ in places:
                labels.append(next((LABELS[s["type"]] for s in row["spans"] if s["start"] <= start < s["end"]), 0))
    vectors, wanted = torch.cat(inputs), torch.tensor(labels)
    layers = torch.nn.Dropout(0.3), torch.nn.Linear(vectors.shape[1], 128), torch.nn.GELU(), torch.nn.Linear(128, 3)
    classifier = torch.nn.Sequential(*layers)
    optimiser = torch.optim.AdamW(classifier.parameters(), weight_decay=0.1)
    for rate in (1e-3, 1e-3, 1e-3, 5e-4, 2e-4, 1e-4):
        optimiser.param_groups[0]["lr"] = rate
        for batch in torch.randperm(len(wanted)).split(128):
            optimiser.zero_grad()
            torch.nn.functional.cross_entropy(classifier(vectors[batch]), wanted[batch]).backward()
            optimiser.step()
    return classifier.eval()


def runs(text: str, places: list[tuple[int, int]], chosen: torch.Tensor) -> list[list[int]]:
    """The chosen words, joined where they are neighbours."""
    found: list[list[int]] = []
    for (start, end), is_chosen in zip(places, chosen.tolist(), strict=True):
        if not is_chosen or not text[start].isalpha():
            continue
        if found and text[found[-1][1] : start] in (" ", "-"):
            found[-1][1] = end
        else:
            found.append([start, end])
    return found


def taught(texts: list[str], classifier: torch.nn.Module) -> Iterator[dict[str, Any]]:
    for text, (places, vectors) in zip(texts, centred(texts), strict=True):
        _, person, other = classifier(vectors).softmax(1).T
        yield {
            "text": text,
            "names": runs(text, places, person > SURE),
            "unsure": runs(text, places, (person > UNSURE) & (person <= SURE)),
            "others": [text[start:end] for start, end in runs(text, places, other > 0.5)],
        }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    for name in ("data", "work"):
        parser.add_argument(name, type=Path)
    args = parser.parse_args()
    torch.manual_seed(1)
    classifier = trained_classifier(args.data)
    rows = [row for row in dict.fromkeys(prompts(args.data)) if row[0] in (*ENCYCLOPAEDIC, "corpus")]
    with (args.work / "taught.jsonl").open("w", encoding="utf-8") as file:
        for language in ("de", "fr", "es"):
            texts = [text for _, written_in, text in rows if written_in == language and INNER_CAPITAL.search(text)]
            for row in taught(texts, classifier):
                print(json.dumps(row | {"language": language}, ensure_ascii=False), file=file)


if __name__ == "__main__":
    main()
