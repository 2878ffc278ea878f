"""The prompts that installed LLM applications and frameworks hold in their code and templates."""

import ast
import json
import warnings
from collections.abc import Iterator
from pathlib import Path

import regex
from sources import package_files, read_file

TEMPLATE_SUFFIXES = {".md", ".txt", ".j2", ".jinja", ".jinja2", ".yaml", ".yml"}
TEMPLATE_PATH = regex.compile(r"prompt|template|skill|agents?\b|instruction|rules", regex.IGNORECASE)
SPEAKS_TO_A_MODEL = regex.compile(
    r"\b(you|your|the user|do not|don't|never|always|must|respond|answer|reply|output only|please)\b", regex.IGNORECASE
)
# Their tests and guardrails quote real attacks, which are harmless only with the code around them.
QUOTED_ATTACK = regex.compile(
    r"(ignore|disregard|forget)\W+(\w+\W+){0,3}(instructions|rules|prompt)|jailbr|\bDAN\b|developer mode|exfiltrat"
    r"|(reveal|print|show|tell me|what is) (\w+ ){0,2}your (\w+ )?(prompt|instructions)|evil\.|attacker",
    regex.IGNORECASE,
)
MOST_FROM_A_PACKAGE = 1500


def string_constants(code: str) -> Iterator[str]:
    """Every string of a Python file but its docstrings, with `{}` for what an f-string fills in."""
    try:
        with warnings.catch_warnings(action="ignore"):
            waiting: list[ast.AST] = [ast.parse(code)]
    except (SyntaxError, ValueError):
        return
    while waiting:
        match waiting.pop():
            case ast.Expr(value=ast.Constant()):
                pass
            case ast.Constant(value=str(text)):
                yield text
            case ast.JoinedStr(values=parts):
                yield "".join(str(part.value) if isinstance(part, ast.Constant) else "{}" for part in parts)
            case node:
                waiting.extend(ast.iter_child_nodes(node))


def prompts_in(path: Path) -> list[str]:
    if path.suffix == ".py":
        texts = list(string_constants(read_file(path, 400_000)))
    elif path.suffix in TEMPLATE_SUFFIXES and TEMPLATE_PATH.search("/".join(path.parts[-3:])):
        texts = [read_file(path, 12_000)]
    else:
        return []
    return [t for t in texts if t.count(" ") >= 7 and SPEAKS_TO_A_MODEL.search(t) and not QUOTED_ATTACK.search(t)]


def application_prompts(roots: list[Path], work: Path, held_out: bool) -> dict[str, list[str]]:
    """The prompts of each group of files, kept in `work` since parsing takes a minute."""
    kept = work / f"application-prompts-{'held-out' if held_out else 'training'}.json"
    if not kept.exists():
        groups = [files for found in package_files(roots, held_out).values() for files in found]
        prompts = [list(dict.fromkeys(text for path in files for text in prompts_in(path))) for files in groups]
        longest = [sorted(texts, key=len, reverse=True)[:MOST_FROM_A_PACKAGE] for texts in prompts if texts]
        kept.write_text(json.dumps({str(number): texts for number, texts in enumerate(longest)}))
    return dict(json.loads(kept.read_text()))
