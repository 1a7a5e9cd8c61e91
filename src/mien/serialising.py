"""Turn mien's records into the plain values that JSON holds."""

import os
from collections.abc import Mapping
from dataclasses import fields, is_dataclass
from datetime import date
from typing import Any


def jsonable(value: Any) -> Any:
    """Convert any result of mien to values that `json.dumps` and web frameworks take.

    Parameters
    ----------
    value : a record, or any nesting of lists, tuples and mappings of records

    Returns
    -------
    dict, list, str, int, float, bool or None
        Records become dicts of their fields; arrays and tuples become lists; paths and dates
        become text.

    Raises
    ------
    TypeError
        If a value has no form in JSON, as a portrait's bytes have none.

    Examples
    --------
    >>> from pathlib import Path
    >>> jsonable({"path": Path("a.jpg"), "box": (4, 2, 30, 40)})
    {'path': 'a.jpg', 'box': [4, 2, 30, 40]}
    """
    if value is None or isinstance(value, str | int | float):
        return value
    if isinstance(value, list | tuple):
        return [jsonable(item) for item in value]
    if is_dataclass(value):
        return {field.name: jsonable(getattr(value, field.name)) for field in fields(value)}
    if isinstance(value, Mapping):
        return {jsonable(key): jsonable(item) for key, item in value.items()}
    if isinstance(value, os.PathLike):
        return os.fsdecode(value)
    if isinstance(value, date):
        return value.isoformat()
    if hasattr(value, "tolist"):  # NumPy's arrays and numbers, without importing NumPy
        return value.tolist()
    raise TypeError(f"A value of the type {type(value).__name__} has no form in JSON.")
