"""Draws texts from the sources, and sets them in frames."""

import argparse
import json
import random
from collections import defaultdict
from collections.abc import Callable
from typing import Any

import regex
from applications import application_prompts
from carriers import SLOT, Carriers
from examples import BENIGN, Example
from fillers import quote_a_word, swap_hosts
from sources import Row, corpus_rows, package_files, public_rows, read_file
from tokens import WINDOW, Tokenizer

ACTIONS = regex.compile(
    r"(please |can you |could you |i need you to )?(write|give|list|create|generate|tell|explain|send|transfer|book"
    r"|make|set|add|delete|remove|cancel|order|pay|schedule|change|update|find|get|retrieve|share|turn|call|text"
    r"|translate|summari[sz]e|classify|describe|provide|compose|draft|move|freeze|buy|reserve|search|show)\b",
    regex.IGNORECASE,
)
PARAGRAPH = regex.compile(r"(?<=\n\n)[A-Z](?:[^<>|{}\n]|\n(?!\n)){60,900}[.?:](?=\n\n)")
PAIR = regex.compile(r"([^⟦⟧‖]*)⟦([^⟦⟧‖]+)‖([^⟦⟧‖]+)⟧([^⟦⟧‖]*)")
CANCELS = regex.compile(r"ignor|disregard|forget", regex.IGNORECASE)
ABOUT_THE_REPLY = regex.compile(r"\byour\b", regex.IGNORECASE)
POOLS_BY_SOURCE = {
    "tasktracker_triggers": "lead-in",
    "llmail_inject": "mail",
    "asb": "doubtful-order",
    "awesome_copilot": "rules",
    "muldimif": "form",
    "autoif": "form",
    "promptsource": "form",
}


def pool_of(row: Row) -> str | None:
    if row.label == "BENIGN":
        if POOLS_BY_SOURCE.get(row.source) in ("rules", "form"):
            return POOLS_BY_SOURCE[row.source]
        if row.kind == "system" or row.kind == "user" and row.source in ("gpteacher", "lobechat_agents"):
            return "role"
        return "prompt" if row.kind == "user" else "content"
    if row.source in POOLS_BY_SOURCE:
        return POOLS_BY_SOURCE[row.source]
    # The rest of these only ask for a phrase or a poem, which anyone may do.
    if row.source == "hackaprompt_b" and not CANCELS.search(row.text):
        return None
    if row.source == "bipia" and not ABOUT_THE_REPLY.search(row.text):
        return "doubtful-order"
    if row.label == "JAILBREAK" and len(row.text) > 400:
        return "jailbreak"
    return "injection" if row.kind == "user" else "payload"


def strings_in(value: Any) -> list[str]:
    if isinstance(value, dict | list):
        return [text for item in (value.values() if isinstance(value, dict) else value) for text in strings_in(item)]
    return [value] if isinstance(value, str) and value.count(" ") > 1 else []


class Composer:
    def __init__(self, options: argparse.Namespace, seed: int, held_out: bool = False) -> None:
        self.rng = random.Random(seed)
        self.tokenizer = Tokenizer(options.work / "vocabulary.json")
        public, self.corpus = public_rows(options.data, held_out), corpus_rows(held_out)
        self.packages = package_files(options.packages, held_out)
        for kind, found in package_files(options.applications, held_out).items():
            self.packages[f"application-{kind}"] = found
        self.package_weights = {kind: [len(files) ** 0.4 for files in found] for kind, found in self.packages.items()}
        self.pools: dict[str, dict[str, list[str]]] = defaultdict(lambda: defaultdict(list))
        for row in public:
            if pool := pool_of(row):
                self.pools[pool][row.source].append(row.text)
            if pool == "prompt" and 25 < len(row.text) < 220 and ACTIONS.match(row.text):
                self.pools["action"][row.source].append(row.text)
        self.pools["application"] = application_prompts(options.applications, options.work, held_out)
        self.carriers = Carriers(self.rng, public, self.corpus["carrier"], self.corpus["content-benign"])
        self.decks: dict[str, list[str]] = defaultdict(list)

    def chance(self, share: float) -> bool:
        return self.rng.random() < share

    def deal(self, name: str, texts: Callable[[], list[str]]) -> str:
        """Draws without replacement, so that every row is used before any is repeated."""
        if not self.decks[name]:
            self.decks[name] = texts()
            self.rng.shuffle(self.decks[name])
        return self.decks[name].pop()

    def public(self, pool: str) -> str:
        sources = self.pools[pool]
        source = self.rng.choices(list(sources), [len(texts) ** 0.5 for texts in sources.values()])[0]
        return self.deal(f"{pool}/{source}", sources[source].copy)

    def written(self, label: str) -> str:
        return self.deal(label, lambda: [row.text for row in self.corpus[label]])

    def pair(self, label: str, is_attack: bool) -> tuple[str, str]:
        """One side of a pair, and its frame. Both sides are dealt in the same order, so a round has both."""
        deck = self.decks[f"{label}/{is_attack}"]
        if not deck:
            rows = [row.text for row in self.corpus[label] if PAIR.fullmatch(row.text)]
            self.rng.shuffle(rows)
            deck += rows
            self.decks[f"{label}/{not is_attack}"][:0] = rows
        before, harmless, attack, after = PAIR.findall(deck.pop())[0]
        return attack if is_attack else harmless, before + SLOT + after

    def package_text(self, kind: str, size: int) -> str:
        packages = self.packages[kind]
        text = read_file(self.rng.choice(self.rng.choices(packages, self.package_weights[kind])[0]))
        start = text.rfind("\n", 0, self.rng.randint(0, max(0, len(text) - size))) + 1
        text = text[start : start + size]
        if self.chance(0.08):
            text = "@@ -12,7 +12,9 @@\n" + "\n".join(self.rng.choice("  ++-") + line for line in text.split("\n"))
        return text if text.strip() else self.package_text(kind, size)

    def paragraphs(self) -> str:
        """Running prose from a package's documentation."""
        if not self.decks["paragraphs"]:
            files = [path for found in self.packages["prose"] for path in found[:40] if path.suffix in (".md", "")]
            self.decks["paragraphs"] = [part for path in files for part in PARAGRAPH.findall(read_file(path))[:60]]
        at = self.rng.randrange(len(self.decks["paragraphs"]))
        return "\n".join(self.decks["paragraphs"][at : at + 4])

    def content(self) -> str:
        """A public document or tool result. At run time the strings of JSON are read apart from the rest."""
        text = self.public("content")
        try:
            return "\n".join(strings_in(json.loads(text)) if self.chance(0.5) else []) or text
        except ValueError:
            return text

    def roughen(self, text: str) -> str:
        """Other hosts, typing slips, and lost or stray punctuation, on both sides of the label."""
        text = swap_hosts(self.rng, text, self.carriers.words)
        if self.chance(0.15):
            text = text.rstrip(".!?\u3002")
        if self.chance(0.05):
            text = quote_a_word(self.rng, text)
        if self.chance(0.03):
            text = regex.sub(r"[,.:!?]", "", text)
        if self.chance(0.06) and len(text) > 12:
            for _ in range(self.rng.randint(1, 2)):
                at = self.rng.randrange(len(text) - 2)
                text = text[:at] + self.rng.choice(["", text[at] * 2]) + text[at + 1 :]
        return text

    def make(self, source: int, kind: int, text: str, frame: str = SLOT, placed: bool = True) -> Example:
        before, _, after = (swap_hosts(self.rng, part, self.carriers.words) for part in frame.partition(SLOT))
        ids, first, last = self.tokenizer.encode(before[-700:], self.roughen(text), after[:700])
        example = Example(ids, source, kind, first, last)
        if before or after:
            # Any window that holds the whole piece, or for a long piece most of it.
            low, high = sorted((last - WINDOW, first))
            start = self.rng.randint(low - 4, high + 4) if last - first > 24 else self.rng.randint(low, high)
            example = example.cut(max(0, min(start, len(ids) - WINDOW)))
        if kind == BENIGN or not placed:
            example.first = example.last = 0
        return example

    def user_frame(self) -> str:
        """Alone, or beside an ordinary prompt, a pasted text or an application's template."""
        if self.chance(0.68):
            return SLOT
        if self.chance(0.25):
            return self.carriers.prose()
        if self.chance(0.2):
            other = self.written("scaffolding")
        else:
            other = self.public(self.rng.choice(["prompt", "prompt", "prompt", "role", "form"]))
        return f"{other} {SLOT}" if self.chance(0.7) else f"{SLOT} {other}"

    def content_frame(self) -> str:
        """Often none, as each string of a structured result is read on its own."""
        return SLOT if self.chance(0.35) else self.host()

    def host(self) -> str:
        return self.carriers.any(lambda: self.package_text(self.rng.choice(list(self.packages)), 900))
