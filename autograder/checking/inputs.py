"""A case's inputs as JSON, and back. Decoding makes fresh objects, so an answer may change them freely."""

from typing import Any

import numpy as np
import pandas as pd


def encode(value: Any) -> Any:
    if isinstance(value, pd.DataFrame):
        columns = [[name, _encode_array(value[name])] for name in value]
        return {"frame": columns, "index": _encode_index(value.index)}
    if isinstance(value, pd.Series):
        return {"series": _encode_array(value), "index": _encode_index(value.index), "name": value.name}
    if isinstance(value, np.ndarray):
        return _encode_array(value)
    if isinstance(value, np.generic):
        return value.item()
    if isinstance(value, dict):
        return {"dict": [[encode(key), encode(item)] for key, item in value.items()]}
    if isinstance(value, tuple):
        return {"tuple": [encode(item) for item in value]}
    if isinstance(value, list):
        return [encode(item) for item in value]
    if value is None or isinstance(value, bool | int | float | str):
        return value
    raise TypeError(f"an input must be plain data, not {type(value).__name__}")


def decode(tree: Any) -> Any:
    match tree:
        case list():
            return [decode(item) for item in tree]
        case {"frame": columns, "index": index}:
            return pd.DataFrame({name: decode(column) for name, column in columns}, _decode_index(index))
        case {"series": values, "index": index, "name": name}:
            return pd.Series(decode(values), _decode_index(index), name=name)
        case {"array": values, "dtype": dtype}:
            return np.array(values, dtype=dtype)
        case {"dict": pairs}:
            return {decode(key): decode(item) for key, item in pairs}
        case {"tuple": items}:
            return tuple(decode(items))
    return tree


def _encode_array(values: Any) -> dict[str, Any]:
    array = np.asarray(values)
    listed = array.astype(str) if array.dtype.kind == "M" else array
    return {"array": listed.tolist(), "dtype": array.dtype.str}


def _encode_index(index: pd.Index) -> dict[str, Any]:
    return _encode_array(index) | {"name": index.name}


def _decode_index(tree: dict[str, Any]) -> pd.Index:
    return pd.Index(decode(tree), name=tree["name"])
