"""Writes WORK/usage.tsv: how words in Latin letters are used, packed as src/mask/tagger/world/usage.ts reads it.

Words that stand in the same contexts share a Brown cluster. A cluster that is full of listed surnames therefore holds
the surnames that no list has, and not the nouns and towns that look like them.
"""

import argparse
import csv
import gzip
import json
import re
from bisect import bisect
from collections import Counter, defaultdict
from importlib.resources import files
from pathlib import Path

import name_lists as lists
from name_lists import key_of
from sources import read_facts

WORD = re.compile("[A-Za-zÀ-ɏ][a-zß-ɏ]+(?:[A-Z][a-z]+)?")
WORDS_KEPT = 400_000
LOWER_CASE_KEPT = 20_000
# The most frequent words of a cluster show what it holds, as the lists know few rare ones.
SAMPLE = 300
# In natural logarithms of a word's share of text. A rarer word's cluster counts for nothing.
RAREST = {"de": -18.2, "es": -19.0, "en": -18.5}
# A word that seems to be a name is kept even if it is this much rarer than others.
NAME_LEAD = 2.5
CLUSTERS = 512
AMONG_SURNAMES, GERMAN_NOUN, TOWN = 7, 1 << 7, 1 << 8
GIVEN_NAMES_SHIFT, LOWER_CASE_SHIFT, CLUSTER_SHIFT = 3, 5, 9


def lookup(language: str, table: str) -> dict[str, float]:
    path = files("spacy_lookups_data") / "data" / f"{language}_lexeme_{table}.json.gz"
    return {
        word: value for word, value in json.loads(gzip.decompress(path.read_bytes())).items() if WORD.fullmatch(word)
    }


def german_nouns() -> set[str]:
    """Every form of the common nouns."""
    with (files("german_nouns") / "nouns.csv").open(encoding="utf-8") as file:
        return {key_of(form) for row in csv.reader(file) if row[1] == "Substantiv" for form in row[7:] if form}


def name_shares(clusters: dict[str, float], facts: dict[str, int]) -> dict[float, tuple[float, float]]:
    """For each cluster, the share of its words that are listed given names, and surnames only."""
    members: dict[float, list[int]] = defaultdict(list)
    for word, cluster in clusters.items():
        if len(members[cluster]) < SAMPLE:
            members[cluster].append(facts.get(key_of(word), 0) & 3 if word[0].isupper() else 0)
    return {
        cluster: (sum(listed & 1 for listed in sample) / len(sample), sample.count(2) / len(sample))
        for cluster, sample in members.items()
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("work", type=Path)
    work = parser.parse_args().work
    facts, nouns, towns = read_facts(work), german_nouns(), {key_of(town) for town in lists.towns()}
    # For each capitalised word, sums over the languages, weighted by how often each has seen it.
    sums: dict[str, dict[str, float]] = defaultdict(lambda: defaultdict(float))
    german: dict[str, float] = {}
    for language, rarest in RAREST.items():
        shares = lookup(language, "prob")
        clusters = lookup(language, "cluster")
        clusters = {
            word: clusters[word] for word in sorted(shares, key=lambda word: -shares[word]) if clusters.get(word)
        }
        names = name_shares(clusters, facts)
        seen = set()
        for word, cluster in clusters.items():
            key = key_of(word) + ("" if word[0].isupper() else "_")
            if key in seen:
                continue
            seen.add(key)
            if language == "de":
                german[key] = cluster
            if word[0].isupper():
                weight = max(0.1, shares[word] - rarest) ** 2
                given, surname = names[cluster]
                lower_case = max(-4, min(4, shares.get(word.lower(), rarest - 1) - shares[word]))
                for name, value in {"weight": 1, "given": given, "surname": surname, "lower": lower_case}.items():
                    sums[key][name] += weight * value

    def worth(key: str) -> float:
        known = sums[key]
        return (
            known["weight"] ** 0.5 + NAME_LEAD * (known["given"] + known["surname"]) / known["weight"] - len(key) / 10
        )

    kept = [key for key in german if key.endswith("_")][:LOWER_CASE_KEPT]
    kept += sorted(sums, key=worth, reverse=True)[: WORDS_KEPT - len(kept)]
    sizes = Counter(german[key] for key in kept if key in german)
    numbers = {cluster: number + 1 for number, (cluster, _) in enumerate(sizes.most_common(CLUSTERS - 1))}
    with (work / "usage.tsv").open("w", encoding="utf-8") as file:
        for key in kept:
            usage = numbers.get(german.get(key, 0), 0) << CLUSTER_SHIFT
            if known := sums.get(key):
                usage |= 1 + bisect([0.06, 0.12, 0.2, 0.3, 0.42, 0.55], known["surname"] / known["weight"])
                usage |= bisect([0.1, 0.25, 0.5], known["given"] / known["weight"]) << GIVEN_NAMES_SHIFT
                usage |= bisect([-2, 0, 2], known["lower"] / known["weight"]) << LOWER_CASE_SHIFT
                usage |= GERMAN_NOUN * (key in nouns) | TOWN * (key in towns)
            if usage:
                print(f"{key}\t{usage}", file=file)


if __name__ == "__main__":
    main()
