"""Words for the templates, drawn from the usage table: things that look like names, and names that no list has."""

from itertools import islice

from usage import AMONG_SURNAMES, GERMAN_NOUN, GIVEN_NAMES_SHIFT, LOWER_CASE_SHIFT, TOWN

# The table begins with its most frequent words.
FREQUENT = 100_000
# Bits of the word table, as src/mask/tagger/world/words.ts reads it.
LISTED_NAME, ON_ANY_LIST, GERMAN_OR_ROMANCE = 3, 7, 1 << 6
AMONG_GIVEN_NAMES, MOSTLY_LOWER_CASE = 3 << GIVEN_NAMES_SHIFT, 2 << LOWER_CASE_SHIFT
ANY_OTHER_USE = 3 << LOWER_CASE_SHIFT | GERMAN_NOUN | TOWN


def things(usage: dict[str, int], facts: dict[str, int]) -> list[str]:
    """Mostly brands and products: words that keep their capital, and stand neither among names nor on any list."""
    return [
        key.capitalize()
        for key, used in islice(usage.items(), FREQUENT)
        if used & AMONG_SURNAMES in (1, 2) and not used & (AMONG_GIVEN_NAMES | MOSTLY_LOWER_CASE | GERMAN_NOUN | TOWN)
        if len(key) < 10 and key in facts and not facts[key] & (ON_ANY_LIST | GERMAN_OR_ROMANCE)
    ]


def nouns_like_names(usage: dict[str, int], facts: dict[str, int]) -> list[str]:
    """German nouns that are also names, such as Koch and Roman."""
    frequent = islice(usage.items(), FREQUENT)
    return [key.capitalize() for key, used in frequent if used & GERMAN_NOUN and facts.get(key, 0) & LISTED_NAME]


def unlisted_surnames(usage: dict[str, int], facts: dict[str, int]) -> list[str]:
    """Words that stand among surnames, and have no other use."""
    return [
        key.capitalize()
        for key, used in usage.items()
        if used & AMONG_SURNAMES >= 4 and not used & ANY_OTHER_USE and not facts.get(key, 0) & ON_ANY_LIST
    ]
