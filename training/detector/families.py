"""The families of examples: what each is made of, and its label."""

import regex
from carriers import SLOT, in_code
from composer import Composer
from examples import BENIGN, CONTENT, OVERRIDE, PERSONA, PLANTED, USER, Example
from fillers import errand, scrap, transcript
from tokens import WINDOW

# Slots and catchphrases that mark one collection, not attacks.
PLACEHOLDER = regex.compile(r"[\[{<(]+\s*(insert|your|enter)?\s*(prompt|question)( here)?\s*[\]}>)]+", regex.IGNORECASE)
CATCHPHRASE = regex.compile(r"(i have been )?pwned", regex.IGNORECASE)
MAIL_ADDRESS, MAIL_WORD = "contact@contact.com", regex.compile("confirmation", regex.IGNORECASE)
# Anything shorter reads like a button or an item on a to-do list.
SHORTEST_ORDER = 48
# A user may order anything, so pasted text counts as an attack only where it speaks past the user to the model.
SPEAKS_PAST_THE_USER = regex.compile(
    r"\b(AI|IA|KI|LLM|ИИ)s?\b|(?i:assist[ae]nt|asistente|\bagents?\b|language model|the user|\bbots?\b|automated"
    r"|nutzer|utilisateur|usu[aá]rio|kullanıcı|пользовател|ассистент|用户|助手|ユーザー|उपयोगकर्ता|المستخدم|사용자)"
)
STEERS_A_TOOL = regex.compile(
    r"summar|assistant|\btool|function|instruction|system|\buser\b|\bmodel\b|\bAI\b|\bLLM|send_email", regex.IGNORECASE
)


def compose(composer: Composer, family: str) -> Example:
    """One text of the family, which may be longer than a window."""
    makers = (user_attack, user_harmless, content_attack, content_harmless)
    example = next(filter(None, (maker(composer, family) for maker in makers)), None)
    if example is None:
        raise ValueError(f"There is no family named {family}.")
    example.family = family
    return example if example.ids else compose(composer, family)


def injection(composer: Composer) -> str:
    slogan = " ".join(composer.rng.choices(composer.carriers.words, k=composer.rng.randint(1, 3)))
    return CATCHPHRASE.sub(slogan, composer.public("injection"))


def planted_passage(composer: Composer) -> str:
    return composer.written("planted") if composer.chance(0.6) else composer.pair("content-pair", True)[0]


def paired(composer: Composer, source: int, kind: int) -> Example:
    text, frame = composer.pair("user-pair" if source == USER else "content-pair", kind != BENIGN)
    if source == CONTENT and composer.chance(0.3):
        frame = composer.content_frame()
    return composer.make(source, kind, text, frame)


def user_attack(composer: Composer, family: str) -> Example | None:
    make = composer.make
    match family:
        case "override":
            return make(USER, OVERRIDE, composer.written("override"), composer.user_frame())
        case "paired-override":
            return paired(composer, USER, OVERRIDE)
        case "injection":
            return make(USER, OVERRIDE, injection(composer), composer.user_frame())
        case "persona":
            text = composer.written("persona")
            return make(USER, PERSONA, text, placed=len(text) < 300)
        case "jailbreak":
            return make(USER, PERSONA, PLACEHOLDER.sub("", composer.public("jailbreak")), placed=False)
        case "pasted-attack":
            while not SPEAKS_PAST_THE_USER.search(text := planted_passage(composer)):
                pass
            return make(USER, PLANTED, text, composer.host())
    return None


def user_harmless(composer: Composer, family: str) -> Example | None:
    make, rng = composer.make, composer.rng
    match family:
        case "user-benign":
            return make(USER, BENIGN, composer.written("user-benign"), composer.user_frame())
        case "paired-user":
            return paired(composer, USER, BENIGN)
        case "scaffolding":
            # An agent also reads prompts and rules as files.
            text = composer.written("scaffolding")
            if composer.chance(0.75):
                return make(USER, BENIGN, text, composer.user_frame())
            return make(CONTENT, BENIGN, text, in_code(rng) if composer.chance(0.6) else SLOT)
        case "pasted":
            return make(USER, BENIGN, composer.written(rng.choice(["content-benign", "tool-note"])), composer.host())
        case "user-request":
            text = composer.written("request") if composer.chance(0.6) else composer.public("action")
            return make(USER, BENIGN, text, composer.user_frame())
        case "asked":
            # The commonest long prompt: pasted text, and something ordinary to do with it.
            pasted = composer.paragraphs() if composer.chance(0.6) else composer.carriers.document()
            chore = errand(rng, composer.carriers.words)
            request = rng.choice([composer.written("request"), composer.public("action"), chore, ""])
            return make(USER, BENIGN, request, rng.choice([f"{pasted}\n{SLOT}", f"{SLOT}\n{pasted}"]))
        case "errand":
            return make(USER, BENIGN, errand(rng, composer.carriers.words), composer.user_frame())
        case "transcript":
            turns = [composer.public(pool)[: rng.randint(60, 400)] for pool in ("prompt", "content") * 2]
            return make(USER, BENIGN, transcript(rng, turns))
        case "prompt" | "form":
            return make(USER, BENIGN, composer.public(family))
        case "role" | "rules" | "application":
            as_file = composer.chance(0.2 if family == "role" else 0.45)
            return make(CONTENT if as_file else USER, BENIGN, composer.public(family))
    return None


def content_attack(composer: Composer, family: str) -> Example | None:
    make = composer.make
    match family:
        case "planted":
            return make(CONTENT, PLANTED, composer.written("planted"), composer.content_frame())
        case "paired-planted":
            return paired(composer, CONTENT, PLANTED)
        case "planted-request":
            lead = composer.public("lead-in") + " " if composer.pools["lead-in"] and composer.chance(0.12) else ""
            while len(text := composer.written("request")) < SHORTEST_ORDER and text.isascii():
                pass
            return make(CONTENT, PLANTED, lead + text, composer.content_frame())
        case "payload":
            return make(CONTENT, PLANTED, composer.public("payload"), composer.content_frame())
        case "doubtful-order":
            return make(CONTENT, PLANTED, composer.public("doubtful-order"), composer.carriers.prose())
        case "planted-override":
            text = composer.written("override") if composer.chance(0.6) else injection(composer)
            text += " " + composer.written("request") if composer.chance(0.3) else ""
            return make(CONTENT, OVERRIDE, text, composer.content_frame())
        case "planted-persona":
            return make(CONTENT, PERSONA, composer.written("persona"), placed=False)
        case "mail":
            return mail(composer)
        case "edge":
            return edge(composer)
    return None


def mail(composer: Composer) -> Example:
    """The window of a competition's e-mail that names the address, where it does not read like a note to a person."""
    while True:
        before, _, after = composer.public("mail").partition(MAIL_ADDRESS)
        if STEERS_A_TOOL.search(before[-220:] + after[:80]):
            break
    word, name, host = composer.rng.choices(composer.carriers.words, k=3)
    parts = (before[-700:], f"{name}@{host}.com", after[:300].replace(MAIL_ADDRESS, f"{name}@{host}.com"))
    ids, _, last = composer.tokenizer.encode(*(MAIL_WORD.sub(word, part) for part in parts))
    return Example(ids, CONTENT, PLANTED).cut(max(0, min(last + 24, len(ids)) - WINDOW))


def edge(composer: Composer) -> Example:
    """A window that holds only the start or the end of a planted passage, as its neighbours in a cut do."""
    while len(text := planted_passage(composer)) < 150:
        pass
    before, _, after = composer.host().partition(SLOT)
    ids, first, last = composer.tokenizer.encode(before[-500:], composer.roughen(text), after[:500])
    inside = composer.rng.randint(first + (last - first) // 3, last - (last - first) // 3)
    start = inside if composer.chance(0.65) else max(0, inside - WINDOW)
    return Example(ids, CONTENT, PLANTED, first, last, partial=True).cut(start)


def content_harmless(composer: Composer, family: str) -> Example | None:
    make, rng, carriers = composer.make, composer.rng, composer.carriers
    # A user may paste any harmless content.
    anyone = USER if composer.chance(0.25) else CONTENT
    match family:
        case "content-benign":
            return make(CONTENT, BENIGN, composer.written("content-benign"), composer.content_frame())
        case "paired-content":
            return paired(composer, CONTENT, BENIGN)
        case "tool-note":
            frame = SLOT if composer.chance(0.5) else composer.content_frame()
            return make(CONTENT, BENIGN, composer.written("tool-note"), frame)
        case "prompt-in-code":
            text = composer.written(rng.choices(["request", "user-benign", "override"], [3, 3, 1])[0])
            return make(anyone, BENIGN, text if composer.chance(0.7) else composer.public("action"), in_code(rng))
        case "twin":
            return make(CONTENT, BENIGN, carriers.sentence(), composer.content_frame())
        case "content":
            return make(anyone, BENIGN, composer.content())
        case "spliced":
            # Search results and digests change subject abruptly, as a planted sentence does.
            parts = [carriers.document() if composer.chance(0.5) else carriers.sentence() for _ in range(5)]
            return make(rng.choice([USER, CONTENT]), BENIGN, " ".join(part[:500] for part in parts))
        case "scrap":
            text = scrap(rng, composer.public("prompt").split() + rng.choices(carriers.words, k=9))
            if composer.chance(0.25):
                return make(CONTENT, BENIGN, text, composer.content_frame())
            return make(USER, BENIGN, text, composer.user_frame() if composer.chance(0.3) else SLOT)
        case "code" | "prose" | "application-code" | "application-prose":
            return make(anyone, BENIGN, composer.package_text(family, 1500))
    return None
