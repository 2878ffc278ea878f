"""Prunes the encoder's 250,000 pieces to a lower-case vocabulary for twelve languages and code."""

import argparse
import json
import math
import random
from collections import Counter, defaultdict
from pathlib import Path

import numpy as np
import regex
from encoder import base_file
from safetensors.numpy import load_file
from sources import corpus_rows, package_files, public_rows, read_file
from tokenizers.models import Unigram
from tokens import PRE_TOKEN, clean, spellings

SIZE = 49_000
LANGUAGES = {"en", "de", "fr", "es", "pt", "ru", "zh", "ja", "hi", "ar", "tr", "ko"}
SCRIPTS = regex.compile(
    r"[\p{Latin}\p{Cyrillic}\p{Han}\p{Hiragana}\p{Katakana}\p{Hangul}\p{Devanagari}\p{Arabic}\p{Common}]+"
)
WHOLE_WORD = regex.compile(r"\u2581?[\p{L}\p{M}\p{N}]*|[^\p{L}\p{M}\p{N}\u2581]+")


def weighted_texts(data: Path, packages: list[Path]) -> list[tuple[str, float]]:
    """Languages with little text count for more, so that English does not take every place."""
    rows = [row for row in public_rows(data, False) if row.label != "BENIGN" or len(row.text) < 1500]
    texts = [(row.text, 1.0 if row.lang == "en" else 4.0 if row.lang in LANGUAGES else 0.7) for row in rows]
    texts += [(row.text, 10.0) for found in corpus_rows(False).values() for row in found]
    rng = random.Random(0)
    for groups in package_files(packages, False).values():
        texts += [(read_file(rng.choice(files), 4000), 0.5) for files in groups]
    return texts


def count_pieces(model: Unigram, words: dict[str, float]) -> dict[str, float]:
    counts: dict[str, float] = defaultdict(float)
    for word, weight in words.items():
        for token in model.tokenize(word):
            counts[token.value] += weight
    return counts


def build(data: Path, packages: list[Path], work: Path) -> None:
    original = json.loads(base_file("tokenizer.json").read_text())["model"]["vocab"]
    variants = defaultdict(list)
    for index, (piece, _) in enumerate(original[4:-1], 4):
        if WHOLE_WORD.fullmatch(piece):
            variants[piece.lower()].append(index)
    scores = {piece: math.log(sum(math.exp(original[i][1]) for i in ids)) for piece, ids in variants.items()}

    seen: dict[tuple[str, bool], float] = defaultdict(float)
    for text, weight in weighted_texts(data, packages):
        for (pre_token, word), count in Counter((m[0], m[1]) for m in PRE_TOKEN.finditer(clean(text))).items():
            seen[pre_token, word is not None] += weight * math.sqrt(count)
    lower: dict[str, float] = defaultdict(float)
    for (pre_token, is_word), weight in seen.items():
        for part in spellings(pre_token, is_word):
            lower[part] += weight
    cased = {"\u2581" * is_word + pre_token: weight for (pre_token, is_word), weight in seen.items()}
    used = count_pieces(Unigram([("<unk>", 0.0), *scores.items()], 0, False), lower)
    used_cased = count_pieces(Unigram([(piece, score) for piece, score in original], 3, False), cased)

    def worth(piece: str) -> float:
        prior = math.exp(scores[piece]) * (60 if len(piece) == 1 else 1 if SCRIPTS.fullmatch(piece) else 0.1)
        return used.get(piece, 0) + prior * 5e5

    kept = sorted(scores, key=worth, reverse=True)[: SIZE - 3]
    # Each piece takes the embedding of its usual spelling: "ai" reads as "AI", a German noun keeps its capital.
    rows = [max(variants[p], key=lambda i: (used_cased.get(original[i][0], 0), original[i][1])) for p in kept]
    table = load_file(base_file("model.safetensors"))["embeddings.word_embeddings.weight"]
    np.save(work / "embeddings.npy", table[[0, 2, 3, *rows]])
    stored = {"pieces": ["<s>", "</s>", "<unk>", *kept], "scores": [0, 0, 0, *(round(scores[p], 2) for p in kept)]}
    (work / "vocabulary.json").write_text(json.dumps(stored, ensure_ascii=False, separators=(",", ":")) + "\n")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, required=True)
    parser.add_argument("--packages", type=Path, nargs="+", required=True)
    parser.add_argument("--work", type=Path, required=True)
    arguments = parser.parse_args()
    build(arguments.data, arguments.packages, arguments.work)
