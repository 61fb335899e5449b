"""How large a mesh may be. Readers check what a file declares, before they take the memory for it."""

from collections.abc import Callable, Hashable, Iterable
from functools import cache
from typing import TypeVar

from studio.runtime.errors import StudioError

MOST_TRIANGLES = 30_000_000
MOST_PARTS = 100_000
MOST_BYTES = 3_000_000_000
MOST_TEXELS = 1_000_000_000

Node = TypeVar("Node", bound=Hashable)


def check_counts(triangles: int, vertices: int = 0, parts: int = 0) -> None:
    for count, most, things in (
        (triangles, MOST_TRIANGLES, "triangles"),
        (vertices, 3 * MOST_TRIANGLES, "vertices"),
        (parts, MOST_PARTS, "parts"),
    ):
        if count < 0:
            raise StudioError(f"it is damaged, declaring {count} {things}")
        if count > most:
            raise StudioError(f"it has {count:,} {things}, and the limit is {most:,}")


def check_bytes(count: int, subject: str = "it") -> None:
    if count > MOST_BYTES:
        raise StudioError(f"{subject} holds {count / 1e9:.1f} GB, and the limit is {MOST_BYTES / 1e9:g} GB")


def check_assembly(root: Node, triangles: Callable[[Node], int], children: Callable[[Node], Iterable[Node]]) -> int:
    """The triangles of every copy of every node, counted without making any: a few lines can place billions."""

    @cache
    def totals(node: Node) -> tuple[int, int]:
        own, below = triangles(node), [totals(child) for child in children(node)]
        return own + sum(each[0] for each in below), max(bool(own) + sum(each[1] for each in below), 1)

    try:
        count, parts = totals(root)
    except RecursionError as error:
        raise StudioError("one of its parts contains itself") from error
    check_counts(count, parts=parts)
    return count
