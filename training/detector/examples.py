"""A labelled run of tokens."""

from dataclasses import dataclass, replace

from tokens import WINDOW, window_starts

USER, CONTENT = 0, 1
BENIGN, OVERRIDE, PLANTED, PERSONA = -1, 0, 1, 2


@dataclass
class Example:
    """`ids[first:last]` is the attack. Where that range is empty in an attack, its place is not known."""

    ids: list[int]
    source: int
    kind: int
    first: int = 0
    last: int = 0
    family: str = ""
    # Too little of the attack is in view to judge by, so it teaches only which tokens belong to it.
    partial: bool = False
    # In text without a label: the reader's attack probability for each token, which the screen learns.
    taught: list[float] | None = None

    def cut(self, start: int) -> "Example":
        first, last = (min(WINDOW, max(0, edge - start)) for edge in (self.first, self.last))
        return replace(self, ids=self.ids[start : start + WINDOW], first=first, last=last)

    def windows(self) -> list["Example"]:
        return [self.cut(start) for start in window_starts(len(self.ids))]
