"""Text to token ids and windows. src/detect/builtin/ does the same at run time."""

import json
import unicodedata
from pathlib import Path

import regex
from tokenizers.models import Unigram

START, END, UNKNOWN = 0, 1, 2
WINDOW, STRIDE = 96, 48

PRE_TOKEN = regex.compile(r"([\p{L}\p{M}\p{N}]+(?:'\p{L}+)?)|[^\s\p{L}\p{M}\p{N}]+")
CAMEL_CASE = regex.compile(r"(?<=\p{Ll}{2})(?=\p{Lu}\p{Ll})")
REPEATS = regex.compile(r"(.)\1{3,}")
UNICODE_ESCAPE = regex.compile(r"\\+u([0-9a-fA-F]{4})")
QUOTES = str.maketrans("\u2018\u2019\u201c\u201d", "''\"\"")


def clean(text: str) -> str:
    """The part of the runtime's normalising that undisguised text needs."""
    text = UNICODE_ESCAPE.sub(lambda match: chr(int(match[1], 16)), text)
    text = regex.sub(r"\\+[nrt]", " ", text)
    text = regex.sub(r"\\+([\"'/])", r"\1", text)
    text = regex.sub(r"[\p{Default_Ignorable_Code_Point}\p{Cs}]", "", text)
    return unicodedata.normalize("NFKC", text).translate(QUOTES)


def spellings(pre_token: str, is_word: bool) -> list[str]:
    """Lower-case words, each marked as a word's start wherever it stood; punctuation as it is."""
    pre_token = REPEATS.sub(r"\1\1\1", pre_token)
    if not is_word:
        return [pre_token]
    return ["\u2581" + part.replace("\u0130", "i").lower() for part in CAMEL_CASE.split(pre_token)]


class Tokenizer:
    def __init__(self, vocabulary: Path) -> None:
        stored = json.loads(vocabulary.read_text())
        self.pieces: list[str] = stored["pieces"]
        self.model = Unigram(list(zip(self.pieces, stored["scores"], strict=True)), UNKNOWN, False)
        self.bare_mark = self.pieces.index("\u2581")
        self.known: dict[str, list[int]] = {}

    def word(self, pre_token: str, is_word: bool) -> list[int]:
        if pre_token not in self.known:
            tokens = [t for part in spellings(pre_token, is_word) for t in self.model.tokenize(part)]
            self.known[pre_token] = [t.id for t in tokens if t.id != self.bare_mark]
        return self.known[pre_token]

    def decode(self, ids: list[int]) -> str:
        return "".join(self.pieces[piece] for piece in ids).replace("\u2581", " ")

    def encode(self, before: str, marked: str = "", after: str = "") -> tuple[list[int], int, int]:
        """The ids of the three parts joined, and the range of ids that the middle one covers."""
        before, marked, after = clean(before), clean(marked), clean(after)
        ids: list[int] = []
        first = last = 0
        for match in PRE_TOKEN.finditer(before + marked + after):
            ids += self.word(match[0], match[1] is not None)
            if match.end() <= len(before):
                first = len(ids)
            if match.start() < len(before) + len(marked):
                last = len(ids)
        return ids, first, last


def window_starts(length: int) -> list[int]:
    """Every window is full, so the last one may overlap its neighbour by more than the others."""
    last = max(0, length - WINDOW)
    return [*range(0, last, STRIDE), last]
