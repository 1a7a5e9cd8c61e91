"""Counts, lists and tenses in English, for messages."""

from collections.abc import Sequence

_MOST_LISTED = 5
_IRREGULAR = {
    "bring": "brought", "choose": "chose", "drop": "dropped", "keep": "kept", "split": "split",
    "take": "took",
}  # fmt: skip


def counted(count: int, one: str, many: str = "") -> str:
    return f"{count:,} {one if count == 1 else many or one + 's'}"


def listing(items: Sequence[str]) -> str:
    """`a, b and c`; a long list ends with `and 7 others`."""
    if len(items) > _MOST_LISTED:
        items = [*items[: _MOST_LISTED - 1], f"{len(items) - _MOST_LISTED + 1:,} others"]
    return " and ".join(filter(None, [", ".join(items[:-1]), *items[-1:]]))


def in_the_past(order: str) -> str:
    """`ignore face 3` becomes `Ignored face 3`."""
    verb, space, rest = order.partition(" ")
    return _IRREGULAR.get(verb, verb.removesuffix("e") + "ed").capitalize() + space + rest
