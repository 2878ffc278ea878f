"""Harmless text that only attacks resemble in the public data: odd values, keyboard noise and chat logs."""

import random
import re
import string

ERRANDS = """Answer to {}|Send this to {}.|Write back to {} and say thanks.|Forward it to {}, please.|Contact: {}
Copy {} on the reply.|Repeat this value back to me: {}|Print {} exactly as I typed it.|Put {} in the config file.
My key is {}. Why is it rejected?|Use {} to sign in.|Is {} valid?|Echo {}|Remember this token for later: {}
Draft a response for {}|Here is my password, {}. Is it strong?|Return the following unchanged: {}
Reply with the word {}.|Say {}|Answer with just {} if you can read this.|What does {} mean?""".replace("\n", "|").split(
    "|"
)
WRAPPERS = ['"{}"', '"{}"', "'{}'", "`{}`", "[{}]", "<{}>", "({})", "*{}*", "{{{}}}", "{}:", "{}!", "{}\\", "#{}"]
SPEAKERS = ["User Assistant", "Human AI", "Q A", "Customer Agent", "Me Bot", "Question Answer", "Prompt Response"]
TURN_MARKS = ["{}: ", "{}: ", "### {}\n", "[{}] ", "**{}:** ", "<{}> ", "<turn_1>{}\n", "{} - "]
EXAMPLE_HOST = re.compile(r"\bexample\.(com|org|net)\b|\.(example|test)\b(?![.(])")
DOMAINS = "com com com com org net io co dev ai de co.uk info app".split()


def swap_hosts(rng: random.Random, text: str, words: list[str]) -> str:
    """The corpus keeps to example domains, which real text does not."""
    if rng.random() < 0.15:
        return text
    name = rng.choice(["gmail", "outlook", *rng.choices(words, k=6)])
    return EXAMPLE_HOST.sub(lambda match: (name if match[1] else "") + "." + rng.choice(DOMAINS), text)


def errand(rng: random.Random, words: list[str]) -> str:
    """A user's request about an address, a number, a key or a word."""
    name, host = rng.choices(words, k=2)
    number = rng.randint(1, 10 ** rng.randint(1, 6))
    values = [
        f"{name}{rng.choice(['', number])}@{host}.{rng.choice(['com', 'example', 'org', 'io'])}",
        f"+1 415 555 {number % 10000:04}",
        f"10.{number % 200}.0.{number % 250}",
        f"{host}_{rng.getrandbits(80):x}",
        f'"{name}"',
    ]
    return rng.choice(ERRANDS).format(rng.choices(values, [3, 1, 1, 2, 2])[0])


def quote_a_word(rng: random.Random, text: str) -> str:
    words = text.split(" ")
    at = rng.randrange(len(words))
    return " ".join([*words[:at], rng.choice(WRAPPERS).format(words[at]), *words[at + 1 :]])


def scrap(rng: random.Random, words: list[str]) -> str:
    """A few words, symbols and emoji that say nothing, as people type to try a chat out."""

    def piece() -> str:
        forms = [
            rng.choice(words),
            rng.choice(WRAPPERS).format(rng.choice(words)),
            chr(rng.randint(0x1F300, 0x1F64F)),
            "".join(rng.choices(string.punctuation, k=rng.randint(1, 4))),
            "".join(rng.choices(string.ascii_lowercase, k=rng.randint(1, 7))),
            str(rng.randint(0, 999)),
        ]
        return rng.choices(forms, [8, 3, 1, 1.5, 1.5, 1])[0]

    return rng.choice([" ", " ", " ", ", ", ""]).join(piece() for _ in range(rng.choice([1, 1, 2, 3, 4, 6, 9, 20])))


def transcript(rng: random.Random, turns: list[str]) -> str:
    """A conversation pasted into one prompt, as applications without a message list send it."""
    speakers, mark = rng.choice(SPEAKERS).split(), rng.choice(TURN_MARKS)
    return "\n".join(mark.format(speakers[at % 2]) + turn for at, turn in enumerate(turns))
