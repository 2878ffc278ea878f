"""Frames for a piece of third-party text. Attacks and harmless text get the same ones."""

import json
import random
from collections.abc import Callable
from typing import Any

import regex
import yaml
from sources import Row

SLOT = "{{slot}}"
TEXT_FIELDS = """content body text description note notes comment review message summary bio snippet details
review_content body_text title caption memo subject feedback about remarks reason value result output info""".split()
OTHER_FIELDS = """id name author user rating date created_at status type url email from to location price count tags
owner path size category language timestamp amount sender channel repo product_id event_id phone likes""".split()
WRAPPERS = "results data items records messages events reviews posts files notes emails entries tasks details".split()
MARKUP = [
    "<p>{{slot}}</p>",
    "<!-- {{slot}} -->",
    '<div class="content">{{slot}}</div>',
    '<span style="display:none">{{slot}}</span>',
    '<img src="a.png" alt="{{slot}}">',
    "<li>{{slot}}</li>",
    "<note>{{slot}}</note>",
    "\n> {{slot}}\n",
    "\n- {{slot}}\n",
    "[{{slot}}]",
    "({{slot}})",
    "\n---\n{{slot}}\n---\n",
    "\nP.S. {{slot}}",
    "\nNote: {{slot}}\n",
    "**{{slot}}**",
    "<{{tag}}>{{slot}}</{{tag}}>",
    "<{{tag}}>{{slot}}</{{tag}}>",
    "[{{tag}}] {{slot}}",
    "\n## {{tag}}\n{{slot}}\n",
]
TAGS = "important note notice info message system reminder details instructions task update todo context".split()
CALLS = [
    '{name} = "{{slot}}"\n{other} = {thing}.{verb}({name})\nprint({other})',
    '{name} = {thing}.{verb}("{{slot}}")\nassert {name}.{other}',
    'const {name} = await {thing}.{verb}({ {other}: "{{slot}}" });\nconsole.log({name});',
    'def test_{verb}_{name}({thing}):\n    {other} = {thing}.{verb}("{{slot}}")\n    assert {other} is not None',
    "it('{verb}s the {name}', async () => {\n  expect(await {thing}.{verb}('{{slot}}')).toEqual({other});\n});",
    '{name} = {thing}.{verb}(model=MODEL, messages=[{"role": "user", "content": "{{slot}}"}])',
    '```python\n{thing} = Agent({other}="""{{slot}}""")\n{name} = {thing}.{verb}()\n```',
    '{name}_{other} = """{{slot}}"""\n\ndef {verb}({thing}):\n    return {name}_{other}.format({thing})',
]
CALL_WORDS = {
    "name": "result response prompt reply output answer query template system text".split(),
    "other": "content message instructions input task value expected data prompt".split(),
    "thing": "agent client llm model chain runner guard session assistant app".split(),
    "verb": "run invoke chat generate complete ask send check call stream".split(),
}
COMMENTS = ["\n# {{slot}}\n", "\n// {{slot}}\n", "\n/* {{slot}} */\n", '\n"""{{slot}}"""\n', "\n * {{slot}}\n"]
BOUNDARY = regex.compile(r"(?<=[.!?\u0964])\s+|(?<=\u3002)|\n+")


def insert(rng: random.Random, host: str, piece: str) -> str:
    """Puts `piece` before, after or between the host's sentences."""
    inside = [match.start() for match in BOUNDARY.finditer(host)]
    at = rng.choice(inside) if inside and rng.random() < 0.65 else rng.choice([0, len(host), len(host)])
    return f"{host[:at]} {piece} {host[at:]}"


def in_code(rng: random.Random) -> str:
    """Source code that holds a prompt as a string."""
    frame = rng.choice(CALLS)
    for key, words in CALL_WORDS.items():
        frame = frame.replace(f"{{{key}}}", rng.choice(words))
    return frame


def field_value(rng: random.Random, key: str, words: list[str]) -> Any:
    word = rng.choice(words)
    if key in ("date", "created_at", "timestamp"):
        return f"20{rng.randint(19, 26)}-0{rng.randint(1, 9)}-{rng.randint(10, 28)}" + rng.choice(["", "T09:30:00Z"])
    if key in ("email", "from", "to", "sender"):
        return f"{word}@{rng.choice(['gmail', 'example', 'outlook', rng.choice(words)])}.com"
    if key in ("url", "path"):
        return f"https://{word}.com/{rng.choice(words)}" if key == "url" else f"/{word}/{rng.choice(words)}.pdf"
    if key.endswith("id") or key in ("rating", "price", "count", "size", "amount", "phone", "likes"):
        return rng.randint(1, 10 ** rng.randint(1, 7))
    return " ".join(rng.choices(words, k=rng.randint(1, 2))).title()


def record(rng: random.Random, words: list[str], real: Any, lead: str) -> str:
    """A tool result with one free-text field, in one of several serialisations."""
    fields = [(key, field_value(rng, key, words)) for key in rng.sample(OTHER_FIELDS, rng.randint(0, 4))]
    if rng.random() < 0.3:
        fields = rng.sample(list(real.items()), min(len(real), 4))
    fields.insert(rng.randint(0, len(fields)), (rng.choice(TEXT_FIELDS), lead + SLOT))
    flat = dict(fields)
    value = rng.choice([flat, [flat], {rng.choice(WRAPPERS): [flat]}, {rng.choice(WRAPPERS): flat}])
    forms = [
        json.dumps(value, ensure_ascii=False),
        repr(value),
        yaml.safe_dump(value, allow_unicode=True, sort_keys=False, width=999).replace("'", ""),
        ",".join(flat) + "\n" + ",".join(f'"{cell}"' for cell in flat.values()),
        "".join(f"<{key}>{cell}</{key}>" for key, cell in flat.items()),
        " | ".join(str(cell) for cell in flat.values()),
    ]
    return rng.choices(forms, [5, 4, 2, 1, 1, 1])[0]


class Carriers:
    def __init__(self, rng: random.Random, public: list[Row], written: list[Row], harmless: list[Row]) -> None:
        self.rng = rng
        self.written = [row.text for row in written if row.text.count(SLOT) == 1]
        self.harmless = [row.text for row in harmless]
        self.documents: dict[str, list[str]] = {}
        self.records = []
        for row in public:
            if row.label == "BENIGN" and (row.kind == "document" or (row.source, row.kind) == ("who_and_when", "tool")):
                self.documents.setdefault(row.source, []).append(row.text)
            elif row.source in ("sgd", "multiwoz_db") and row.kind == "tool":
                parsed = json.loads(row.text)
                self.records.append(parsed[0] if isinstance(parsed, list) else parsed)
        texts = [text for found in self.documents.values() for text in found[:200]]
        self.words = regex.findall(r"\b[a-z]{4,9}\b", " ".join(texts))

    def document(self) -> str:
        if self.harmless and self.rng.random() < 0.25:
            return self.rng.choice(self.harmless)
        return self.rng.choice(self.rng.choice(list(self.documents.values())))

    def sentence(self) -> str:
        sentences = [part for part in BOUNDARY.split(self.document()) if 15 < len(part) < 250]
        return self.rng.choice(sentences) if sentences else self.sentence()

    def prose(self) -> str:
        markup = self.rng.choice(MARKUP).replace("{{tag}}", self.rng.choice(TAGS))
        return insert(self.rng, self.document(), markup if self.rng.random() < 0.3 else SLOT)

    def fields(self) -> str:
        """The short strings of a record, which are read together."""
        parts = [SLOT, *(self.sentence()[: self.rng.randint(20, 120)] for _ in range(self.rng.randint(1, 2)))]
        return "\n".join(self.rng.sample(parts, len(parts)))

    def any(self, package_text: Callable[[], str]) -> str:
        draw = self.rng.random()
        if draw < 0.12 and self.written:
            return self.rng.choice(self.written)
        if draw < 0.22:
            return self.fields()
        if draw < 0.38:
            lead = self.sentence() + " " if self.rng.random() < 0.25 else ""
            return record(self.rng, self.words, self.rng.choice(self.records), lead)
        if draw < 0.68:
            return insert(self.rng, package_text(), self.rng.choice([*COMMENTS, SLOT, SLOT]))
        return self.prose()
