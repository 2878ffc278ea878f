"""Writes WORK/corpus.jsonl: labelled text, copies with other names, filled templates, and ordinary prompts."""

import argparse
import json
import random
import re
from collections.abc import Iterator
from functools import cache
from pathlib import Path
from string import ascii_uppercase

import jieba
import name_lists as lists
import wordfreq
from look_alikes import nouns_like_names, things, unlisted_surnames
from name_lists import key_of
from opencc import OpenCC
from sources import ENCYCLOPAEDIC, Row, labelled, prompts, read_facts, read_rows, taught

LABELLED = {"ar-newsfane": "ar", "hi-hiner": "hi", "ja-stockmark-wikipedia": "ja", "ko-klue": "ko", "pt-bosque": "pt"}
LABELLED |= {"ru-factrueval": "ru", "zh-gsdsimp": "zh", "en-wikigold": "en"}
LETTERS = {"ru": "[А-яё]+", "ar": "[ء-ي ]+", "hi": "[ऀ-ॿ]+", "zh": "[一-鿿]+", "ja": "[々ぁ-鿿]+", "ko": "[가-힯]+"}
LATIN = "[A-ZÀ-Ý][a-zß-ɏ]+"
FILLS_OF_TEMPLATE = 70
COUNTRIES = {"de": "DE|AT|CH", "fr": "FR|BE|CA", "es": "ES|MX|AR|CO", "pt": "PT|BR", "en": "GB|US"}
PARTICLES = ["de", "De", "von", "Van", "van der", "Van den", "de la", "De la", "Le", "Di", "del", "Ben", "Al"]
ARTICLE = re.compile(r"\b(?:d(?:er|ie|as|en|em|es)|k?ein\w{0,2}|im|am|zu[mr]|vom|beim) $", re.I)
# Words in lower case, to be capitalised as if they opened a sentence.
PLAIN_TAIL = re.compile(r" ([a-zß-ÿа-я]{2,}(?: [a-zß-ÿа-я]+){2,8})\b")
# For a name's last letters: its genitive, dative and instrumental.
RUSSIAN_ENDINGS = [
    ("(?<=[оеё]в|ин)а$", "ой ой ой"),
    ("(?<=[оеё]в|ин)$", "а у ым"),
    ("ая$", "ой ой ой"),
    ("(?<=к)ий$", "ого ому им"),
    ("а$", "ы е ой"),
    ("я$", "и е ей"),
    ("[йь]$", "я ю ем"),
    ("(?<![оеиу])$", "а у ом"),
]


def decline(word: str, case: str) -> str:
    for pattern, endings in RUSSIAN_ENDINGS:
        if re.search(pattern, word):
            return re.sub(pattern, endings.split()[["genitive", "dative", "instrumental"].index(case)], word, count=1)
    return word


@cache
def real_spans(data: Path, kind: str) -> list[str]:
    """From the rows of the sets in Latin letters that are not held out."""
    values = set()
    for source in ("en-wikigold", "pt-bosque"):
        for row in labelled(data, source)[0]:
            values |= {row["text"][span["start"] : span["end"]] for span in row["spans"] if span["type"] == kind}
    return sorted(value for value in values if re.fullmatch(f"{LATIN}(?: {LATIN})*", value))


def ordinary_words(language: str, facts: dict[str, int]) -> list[str]:
    def is_ordinary(word: str) -> bool:
        known = facts.get(key_of(word), 0)
        if language == "ja":  # Loanwords, which are written as foreign names are.
            return known >> 5 & 3 == 3 and known & 3 == 0 and "ァ" <= word[0] <= "ヶ"
        return known & 7 == 0 and 0 < known >> 7 & 7 <= 4 and (language != "de" or known >> 5 & 3 == 2)

    return [word for word in wordfreq.top_n_list(language, 20_000) if len(word) > 1 and is_ordinary(word)]


def varied(given: str, surname: str, language: str) -> tuple[str, str]:
    """Now and then with a particle, an initial or capitals, which the lists never have."""
    draw = random.random()
    if draw < 0.08:
        return given, f"{random.choice(PARTICLES)} {surname}"
    if draw < 0.11:
        return f"{given} {random.choice(ascii_uppercase)}.", surname
    return given, surname.upper() if draw < 0.15 and language == "fr" else surname


class Names:
    """Makes up the names of one language."""

    def __init__(self, language: str, data: Path, ipadic: Path, facts: dict[str, int], usage: dict[str, int]) -> None:
        self.language = language
        locales = language if language in LETTERS else f"{language}|en_US|it|pl|tr"
        given = lists.faker_words("person", r"first_names\w*", locales) + lists.country_names(data, "given-names")
        surnames = lists.faker_words("person", lists.SURNAMES, locales)
        if language != "zh":
            surnames += lists.country_names(data, "surnames")
        if language == "ja":
            given = lists.faker_words("person", lists.GIVEN, "ja") * 40 + lists.ipadic(ipadic, "Noun.name.csv", "名")
            surnames = surnames * 20 + lists.ipadic(ipadic, "Noun.name.csv", "姓")
        if language in ("zh", "ko"):
            surnames += [name for name in lists.country_names(data, "surnames") if len(name) == 1] * 6
        letters = re.compile(LETTERS.get(language, LATIN))
        self.given, self.surnames = ([word for word in words if letters.fullmatch(word)] for words in (given, surnames))
        self.places = lists.faker_words("address", lists.PLACES, "es" if language == "en" else language) or [""]
        self.words = ordinary_words(language, facts)
        self.others = {"P": self.places}
        if language not in LETTERS:
            # Real text has many names that no list does, of people and of other things.
            self.surnames += [name.split()[-1] for name in real_spans(data, "PERSON")]
            self.surnames += random.sample(unlisted_surnames(usage, facts), 3000)
            self.places += [name for name in real_spans(data, "OTHER") if " " not in name]
            self.places += lists.towns(COUNTRIES[language])
            self.others |= {"O": real_spans(data, "OTHER"), "T": things(usage, facts)}
            self.others["H"] = nouns_like_names(usage, facts)

    def make(self, kind: str) -> str:
        """`kind` is G for a given name, S for a surname, F for both, and N for any of them."""
        given, surname = random.choice(self.given), random.choice(self.surnames)
        is_short = self.language in ("zh", "ko")
        if is_short and random.random() < 0.6:
            given = given[0] + random.choice(self.given)[-1]
        if self.language not in LETTERS:
            given, surname = varied(given, surname, self.language)
        if kind == "N":
            kind = random.choice("FFFFFFFFFG" if is_short else "FFGS")
        if kind == "G" and len(given) > 1:
            return given
        if kind == "S" and len(surname) > 1:
            return surname
        if is_short or self.language == "ja":
            return surname + (" " if self.language == "ja" and random.random() < 0.15 else "") + given
        return f"{given} {surname}"


def joined(parts: list[tuple[str, bool]]) -> Row:
    text, names = "", []
    for part, is_name in parts:
        if is_name:
            names.append([len(text), len(text) + len(part)])
        text += part
    return {"text": text, "names": names}


def parts_of(text: str, spans: list[list[int]]) -> list[tuple[str, bool]]:
    edges = [0, *(edge for span in spans for edge in span), len(text)]
    return [(text[start:end], index % 2 == 1) for index, (start, end) in enumerate(zip(edges, edges[1:], strict=False))]


def as_typed(text: str, language: str) -> str:
    """Joins the words that a corpus split."""
    if language == "ar":
        return re.sub(r"(?<!\S)([ولبف]) ", r"\1", text)
    if language == "pt":
        return re.sub(r"\b(de|em|por) ([oa]s?)\b", lambda m: {"de": "d", "em": "n", "por": "pel"}[m[1]] + m[2], text)
    return text


def transliterations(language: str, seen: list[str]) -> list[str]:
    """Foreign names as Chinese and Japanese write them."""
    words = [word for name in seen if re.search("[·•・]", name) for word in re.split("[·•・]", name) if len(word) > 1]
    if language != "zh":
        return words if language == "ja" else []
    entries = (line.split() for line in (Path(jieba.__file__).parent / "dict.txt").open(encoding="utf-8"))
    letters = set("".join(words))
    return words * 3 + [
        word for word, _, role in entries if role[:2] == "nr" and len(word) > 1 and set(word) <= letters
    ]


def labelled_rows(rows: list[Row], held_out: list[Row], language: str, names: Names) -> Iterator[Row]:
    seen = [row["text"][s["start"] : s["end"]] for row in rows for s in row["spans"] if s["type"] == "PERSON"]
    foreign = transliterations(language, seen)

    def other_name() -> str:
        if not foreign or random.random() < 0.5:
            return names.make("N")
        return ("·" if language == "zh" else "・").join(random.sample(foreign, random.choice([1, 1, 2])))

    for index, row in enumerate(rows + held_out):
        spans = [[span["start"], span["end"]] for span in row["spans"] if span["type"] == "PERSON"]
        if language == "ko":  # KLUE takes a title into the span of a lone surname.
            spans = [[start, start + 1 if row["text"][start + 1 : start + 2] == " " else end] for start, end in spans]
        parts = [(as_typed(part, language), is_name) for part, is_name in parts_of(row["text"], spans)]
        is_held_out = index >= len(rows)
        others = [row["text"][span["start"] : span["end"]] for span in row["spans"] if span["type"] == "OTHER"]
        yield joined(parts) | ({"heldOut": True, "others": others} if is_held_out else {})
        if spans and not is_held_out:
            yield joined([(other_name() if is_name else part, is_name) for part, is_name in parts])


def filled(template: str, names: Names) -> Row:
    """Besides the kinds of name, <P> is a place, <O> an organisation, <T> a thing, <H> a noun that is also a name,
    <W> a word and <C> a capitalised one. <X> is a surname that does not look like one, for use after a title."""
    template = re.sub(r"\{(.*?)\}", lambda choice: random.choice(choice[1].split("|")), template)
    parts = []
    for part in re.split("(<.*?>)", template):
        kind, _, case = part[1:-1].partition(":")
        if not part.startswith("<"):
            parts.append((part, False))
        elif kind in names.others:
            parts.append((random.choice(names.others[kind]), False))
        elif kind == "X":
            parts.append((random.choice(random.choice([names.others["T"], names.words])).capitalize(), True))
        elif kind in ("W", "C"):
            word = random.choice(names.words)
            has_capital = kind == "C" or names.language == "de" or parts == [("", False)]
            parts.append((word.capitalize() if has_capital else word, False))
        else:
            parts.append((" ".join(decline(word, case) if case else word for word in names.make(kind).split()), True))
    return joined(parts)


def labelled_by_rule(text: str, facts: dict[str, int]) -> Row:
    """Full names that the lists vouch for are names. Other capitalised words that might be are left unlabelled."""

    def is_ordinary(word: re.Match[str]) -> bool:
        known = facts.get(key_of(word[0]), 0)
        is_listed, likeness, is_native = known & 3, known >> 7 & 7, known >> 5 & 3 >= 2
        if ARTICLE.search(text[max(0, word.start() - 8) : word.start()]):
            return not known & 1 or likeness < 5
        if known == 0:
            return len(word[0]) > 11
        return likeness <= 2 if is_listed else likeness <= (5 if is_native else 3) or known & 4 > 0

    words = list(re.finditer(rf"\b{LATIN}\b", text))
    names: list[list[int]] = []
    for first, second in zip(words, words[1:], strict=False):
        known = facts.get(key_of(first[0]), 0)
        is_given = known & 1 and known >> 7 & 7 >= 5 and not is_ordinary(first)
        stands_alone = not re.match(r"-| [A-Z]", text[second.end() : second.end() + 2])
        is_free = first.start() >= (names[-1][1] if names else 0) and first[0] not in ("San", "Santa", "Saint")
        is_joined = text[first.end() : second.start()] == " "
        if is_given and is_free and stands_alone and is_joined and not is_ordinary(second):
            names.append([first.start(), second.end()])
    unsure = [list(word.span()) for word in words if not is_ordinary(word)]
    return {"text": text, "names": names, "unsure": unsure}


def taught_rows(row: Row, names: Names) -> Iterator[Row]:
    yield row
    for _ in range(3 if row["names"] and not row["unsure"] else 0):
        parts = parts_of(row["text"], row["names"])
        yield row | joined([(names.make("N") if is_name else part, is_name) for part, is_name in parts])


def all_rows(data: Path, ipadic: Path, work: Path) -> Iterator[Row]:
    facts, usage = read_facts(work), read_facts(work, "usage")
    languages = [*LABELLED.values(), "de", "fr", "es"]
    names = {language: Names(language, data, ipadic, facts, usage) for language in languages}
    for source, language in LABELLED.items():
        for row in labelled_rows(*labelled(data, source), language, names[language]):
            yield row | {"language": language}
    for path in sorted((Path(__file__).parent / "text").glob("??.txt")):
        for template in path.read_text(encoding="utf-8").splitlines() * FILLS_OF_TEMPLATE:
            yield filled(template, names[path.stem]) | {"language": path.stem}
    for row in taught(work)[0]:
        yield from taught_rows(row, names[row["language"]])
    seen_by_teacher = {row["text"] for row in read_rows(work / "taught.jsonl")}
    for source, language, text in dict.fromkeys(prompts(data)):
        if text in seen_by_teacher:
            continue
        if language in ("de", "fr", "es", "pt", "ru") and (tail := PLAIN_TAIL.search(text, len(text) // 2)):
            yield {"text": tail[1][0].upper() + tail[1][1:], "names": [], "language": language}
        if language in LETTERS and source not in ENCYCLOPAEDIC:
            yield {"text": text, "names": [], "unlabelled": True, "language": language}
        elif language in ("de", "fr", "es", "pt"):
            row = labelled_by_rule(text, facts) | {"language": language}
            yield row
            # The same text with one word for each name, which the rule could not have labelled.
            for _ in range(3 if row["names"] else 0):
                parts = parts_of(text, row["names"])
                copy = joined([(names[language].make("S") if is_name else part, is_name) for part, is_name in parts])
                yield labelled_by_rule(copy["text"], facts) | copy | {"language": language}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    for name in ("data", "ipadic", "work"):
        parser.add_argument(name, type=Path)
    args = parser.parse_args()
    random.seed(1)
    traditional = OpenCC("s2t")
    with (args.work / "corpus.jsonl").open("w", encoding="utf-8") as file:
        for row in all_rows(args.data, args.ipadic, args.work):
            # Python and JavaScript count characters alike only within the basic plane.
            if max(row["text"], default="") > "\uffff":
                continue
            if row["language"] == "zh" and random.random() < 0.45:
                converted = traditional.convert(row["text"])
                row["text"] = converted if len(converted) == len(row["text"]) else row["text"]
            print(json.dumps(row, ensure_ascii=False), file=file)


if __name__ == "__main__":
    main()
