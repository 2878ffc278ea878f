"""Writes WORK/words.tsv: what is known of each word, packed as src/mask/tagger/world/words.ts reads it."""

import argparse
import json
import math
from pathlib import Path

import jieba
import name_lists as lists
import numpy as np
import wordfreq
from huggingface_hub import hf_hub_download
from name_lists import UNSPACED, key_of
from opencc import OpenCC
from safetensors.numpy import load_file
from tokenizers import Tokenizer

ENCODER = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
WORDS_KEPT = {"en": 30_000, "de": 110_000, "fr": 45_000, "es": 45_000, "pt": 40_000}
WORDS_KEPT |= {"ru": 90_000, "ar": 60_000, "hi": 25_000, "ko": 25_000, "ja": 25_000}
ENGLISH, GERMAN, ROMANCE = 1, 2, 3
CHINESE_NAME, CHINESE_WORD, JAPANESE_WORD = 1, 2, 3
# On the Zipf scale, where 1 is a factor of ten. Names travel between languages, and ordinary words do not.
HOME_LEAD = 0.8
CLUSTERS = 256


def home_of(key: str, zipf: dict[str, dict[str, float]]) -> int:
    english, german = (zipf[language].get(key, 1.8) for language in ("en", "de"))
    romance = max(zipf[language].get(key, 1.8) for language in ("fr", "es", "pt"))
    if german - max(english, romance) > HOME_LEAD or (english == romance == 1.8 < german):
        return GERMAN
    if romance - max(english, german) > HOME_LEAD or (english == german == 1.8 < romance):
        return ROMANCE
    return ENGLISH if english - max(german, romance) > HOME_LEAD else 0


def vectors_of(words: list[str]) -> np.ndarray:
    """The mean of the encoder's input embeddings over each capitalised word's pieces, in 128 dimensions."""
    tokenizer = Tokenizer.from_file(hf_hub_download(ENCODER, "tokenizer.json"))
    table = load_file(hf_hub_download(ENCODER, "model.safetensors"))["embeddings.word_embeddings.weight"]
    table = table - table.mean(0)
    table = table @ np.linalg.eigh(table[::8].T @ table[::8])[1][:, -128:]
    pieces = [[piece.id for piece in tokenizer.model.tokenize(f"▁{word.capitalize()}")] for word in words]
    starts = np.cumsum([0] + [len(ids) for ids in pieces[:-1]])
    vectors = np.add.reduceat(table[np.concatenate(pieces)], starts)
    return vectors / np.linalg.norm(vectors, axis=1, keepdims=True)


def clusters_of(vectors: np.ndarray) -> np.ndarray:
    random = np.random.default_rng(1)
    sample = vectors[random.choice(len(vectors), min(len(vectors), 30_000), replace=False)]
    centres = sample[:CLUSTERS].copy()
    for _ in range(10):
        np.add.at(centres, (sample @ centres.T).argmax(1), sample)
        centres /= np.linalg.norm(centres, axis=1, keepdims=True)
    return np.concatenate([(part @ centres.T).argmax(1) for part in np.array_split(vectors, 20)])


def name_scores(vectors: np.ndarray, is_name: np.ndarray, is_word: np.ndarray) -> np.ndarray:
    """From 1 to 7, by the line that best separates listed names from ordinary words."""
    names, words = vectors[is_name], vectors[is_word]
    spread = np.cov(names.T) + np.cov(words.T) + 1e-3 * np.eye(vectors.shape[1])
    direction = np.linalg.solve(spread, names.mean(0) - words.mean(0)).astype(np.float32)
    low, high = words.mean(0) @ direction, names.mean(0) @ direction
    return 1 + np.digitize((vectors @ direction - low) / (high - low), [-0.1, 0.2, 0.45, 0.7, 0.95, 1.2])


def mostly_lower_case() -> set[str]:
    """The words that the encoder's vocabulary has in lower case, as likelier than with a capital."""
    pieces = dict(json.loads(Path(hf_hub_download(ENCODER, "tokenizer.json")).read_bytes())["model"]["vocab"])
    words = [piece[1:] for piece in pieces if piece.startswith("▁") and piece.islower()]
    return {key_of(word) for word in words if pieces[f"▁{word}"] > pieces.get(f"▁{word.capitalize()}", -math.inf)}


def script_of(key: str) -> int:
    return int(np.searchsorted([0x370, 0x530, 0x900, 0x3000, 0xAC00], ord(key[0]), side="right"))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    for name in ("data", "ipadic", "work"):
        parser.add_argument(name, type=Path)
    args = parser.parse_args()
    spelling: dict[str, str] = {}

    def keys(words: list[str]) -> set[str]:
        for word in words:
            spelling.setdefault(key_of(word), word)
        return {key_of(word) for word in words}

    zipf: dict[str, dict[str, float]] = {}
    for language, kept in WORDS_KEPT.items():
        frequencies = list(wordfreq.get_frequency_dict(language).items())[:150_000]
        keys([word for word, _ in frequencies[:kept]])
        zipf[language] = {key_of(word): math.log10(share) + 9 for word, share in reversed(frequencies)}

    given = lists.faker_words("person", lists.GIVEN, "(?!zh|ko)") + lists.country_names(args.data, "given-names")
    given += lists.census_names(args.data, "given-female", 3000) + lists.census_names(args.data, "given-male", 1300)
    surnames = lists.faker_words("person", lists.SURNAMES) + lists.country_names(args.data, "surnames")
    surnames += lists.census_names(args.data, "surnames", 25_000)
    places = lists.faker_words("address", lists.PLACES)
    places += [word for word in lists.ipadic(args.ipadic, "Noun.place.csv") if len(word) <= 2]
    given += lists.ipadic(args.ipadic, "Noun.name.csv", "名")
    surnames += lists.ipadic(args.ipadic, "Noun.name.csv", "姓")
    homes = dict.fromkeys(keys(lists.ipadic(args.ipadic, "Noun.[cv]*sv")), JAPANESE_WORD)

    zipf["zh"] = {}
    traditional = OpenCC("s2t")
    for line in (Path(jieba.__file__).parent / "dict.txt").read_text(encoding="utf-8").splitlines():
        word, count, role = line.split()
        if int(count) < (4 if role.startswith("nr") else 12) or len(word) > 6:
            continue
        for key in keys([word, traditional.convert(word)]):
            zipf["zh"][key] = math.log10(int(count)) + 1.2
            homes[key] = CHINESE_NAME if role.startswith("nr") else CHINESE_WORD
            if role == "ns":
                places.append(key)

    flags = [keys(given), keys(surnames), keys(places)]
    words = sorted(key for key in spelling if key and key[0].isalpha() and " " not in key and len(key) < 30)
    top = np.array([max(table.get(key, 0) for table in zipf.values()) for key in words])
    facts = np.digitize(top, [2.3, 3.4, 4.5]) << 3
    for bit, members in enumerate(flags):
        facts |= np.array([key in members for key in words]) << bit
    facts |= np.array([homes.get(key, 0) if UNSPACED.match(key) else home_of(key, zipf) for key in words]) << 5
    vectors = vectors_of([spelling[key] for key in words])
    scripts = np.array([script_of(key) for key in words])
    is_name, is_word = (facts & 3 > 0) & (top < 5), (facts & 3 == 0) & (top > 3.4)
    lower_case = mostly_lower_case()
    is_plain = np.array([key in lower_case for key in words]) & (facts & 1 == 0) & (top > 3.8)
    for script in range(6):
        chosen = scripts == script
        # A script with few listed names borrows the other scripts' too, as the encoder aligns them.
        teachers = chosen if (is_name & chosen).sum() > 2000 else chosen | (np.arange(len(words)) % 20 == 0)
        scores = name_scores(vectors, is_name & teachers, is_word & teachers)
        scores[is_plain] = 1
        facts[chosen] |= scores[chosen] << 7 | clusters_of(vectors[chosen]) << 10
    lines = (f"{key}\t{value}\n" for key, value in zip(words, facts, strict=True))
    (args.work / "words.tsv").write_text("".join(lines), encoding="utf-8")
    print(len(words), "words")


if __name__ == "__main__":
    main()
