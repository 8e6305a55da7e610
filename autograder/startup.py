"""Shortening the start of a process that will import Jupyter."""

import sys


def skip_iri_grammar() -> None:
    """jsonschema builds this optional grammar when it is imported, which takes over a second. It serves only to
    check the formats `iri` and `iri-reference`, which neither notebooks nor Jupyter's events use."""
    sys.modules.setdefault("rfc3987_syntax", None)  # type: ignore[arg-type]
