"""Shortening the start of one of our processes."""

import gc
import sys


def start_faster() -> None:
    # Importing large libraries makes many objects and little garbage, so the default collects far too often.
    gc.set_threshold(100_000)
    # jsonschema builds this optional grammar when it is imported, which takes over a second. It serves only to
    # check the formats `iri` and `iri-reference`, which neither notebooks nor Jupyter's events use.
    sys.modules.setdefault("rfc3987_syntax", None)  # type: ignore[arg-type]
