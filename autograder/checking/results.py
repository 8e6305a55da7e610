"""Results as plain values, so that the container an answer chose does not matter.

`flatten` runs beside the learner's code and makes a JSON tree; `read` turns a tree, which may be forged,
into lists, dicts and scalars. No method of the learner's objects, such as `__eq__`, reaches the comparison.
"""

import math
import numbers
from collections.abc import Iterable, Mapping
from decimal import Decimal
from itertools import islice
from typing import Any

import numpy as np
import pandas as pd

MOST_ITEMS = 20_000
ABSOLUTE_TOLERANCE = 1e-9


def flatten(value: Any) -> Any:
    if value is None or type(value) in (bool, int, float, str):
        return value
    if value is pd.NA or value is pd.NaT:
        return math.nan
    if isinstance(value, str | pd.Timestamp):
        return str(value)
    if isinstance(value, np.datetime64):
        return str(pd.Timestamp(value))
    if isinstance(value, np.generic) or (isinstance(value, np.ndarray) and value.ndim == 0):
        return flatten(float(value) if value.dtype.kind == "f" else value.item())
    if isinstance(value, numbers.Real | Decimal):
        return float(value)
    if isinstance(value, pd.Series):
        return {"series": flatten(value.array), "index": flatten(value.index)}
    if isinstance(value, pd.DataFrame):
        return {"frame": [[flatten(name), flatten(column.array)] for name, column in value.items()]}
    if isinstance(value, Mapping):
        return {"dict": flatten(value.items())}
    if isinstance(value, set | frozenset):
        return flatten(sorted(value))
    if isinstance(value, Iterable):
        items = list(islice(value, MOST_ITEMS + 1))
        if len(items) <= MOST_ITEMS:
            return [flatten(item) for item in items]
        return f"<over {MOST_ITEMS:,} values>"
    return f"<a {type(value).__name__}>"


def read(tree: Any, like: Any = None) -> Any:
    """The value that a tree holds, in the containers of `like` where they are interchangeable."""
    match tree:
        case {"series": values, "index": index}:
            named = like is None and index and all(isinstance(label, str) for label in index)
            labelled = (isinstance(like, dict) or named) and len(set(map(str, index))) == len(index)
            return read({"dict": list(zip(index, values))} if labelled else values, like)
        case {"frame": [[_, column]]} if isinstance(like, list):
            return read(column, like)
        case {"frame": columns} if isinstance(like, list):
            return read([list(row) for row in zip(*(column for _, column in columns))], like)
        case {"dict": pairs} | {"frame": pairs}:
            likes = like if isinstance(like, dict) else {}
            return {_label(key): read(item, likes.get(_label(key))) for key, item in pairs}
        case [only] if isinstance(like, int | float | str):
            return read(only, like)
        case list():
            models = like if isinstance(like, list) and like else [None]
            return [read(item, models[min(at, len(models) - 1)]) for at, item in enumerate(tree)]
        case dict():
            raise ValueError("not a result")
    return tree


def same(one: Any, other: Any, tolerance: float) -> bool:
    if isinstance(one, list) and isinstance(other, list):
        return len(one) == len(other) and all(same(a, b, tolerance) for a, b in zip(one, other))
    if isinstance(one, dict) and isinstance(other, dict):
        return one.keys() == other.keys() and all(same(one[key], other[key], tolerance) for key in one)
    if isinstance(one, int | float) and isinstance(other, int | float):
        try:
            close = math.isclose(one, other, rel_tol=tolerance, abs_tol=ABSOLUTE_TOLERANCE)
        except OverflowError:
            return False
        return close or (math.isnan(one) and math.isnan(other))
    return bool(one == other)


def _label(key: Any) -> Any:
    return tuple(map(_label, key)) if isinstance(key, list) else key
