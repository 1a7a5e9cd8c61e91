"""Check a named setting. This imports nothing, for methods that need no scikit-learn."""

from collections.abc import Collection


def check_choice(name: str, value: object, choices: Collection[object]) -> None:
    if value not in choices:
        raise ValueError(f"{name} is one of {', '.join(map(repr, choices))}; got {value!r}.")
