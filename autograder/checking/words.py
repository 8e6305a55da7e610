"""The checker's own sentences, kept in words.toml so that they can be translated."""

import tomllib
from functools import cache
from pathlib import Path
from typing import Any


def say(sentence: str, /, **values: Any) -> str:
    return _words()[sentence].format(**values)


@cache
def _words() -> dict[str, str]:
    return tomllib.loads(Path(__file__).with_suffix(".toml").read_text("utf-8"))
