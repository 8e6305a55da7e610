"""Why marks were lost, in words that are safe to show to the student.

Code that has seen a secret case could pass it on in any text that it controls. So nothing here comes from the
sandbox as text: an exception is named only if we know its name, and a line is looked up in the submitted source.
"""

import builtins
from dataclasses import asdict

from autograder.checking.calling import Raised
from autograder.checking.words import say
from autograder.marking.statements import syntax_error
from autograder.sandbox import Stopped
from autograder.sandbox.limits import Limits

_KNOWN = {name for name, kind in vars(builtins).items() if isinstance(kind, type) and issubclass(kind, BaseException)}
_KNOWN |= {"AxisError", "LinAlgError", "NotFittedError", "InvalidParameterError", "IndexingError", "InvalidIndexError"}


def of_exception(raised: Raised, sources: dict[str, str]) -> tuple[str, str]:
    source = sources.get(raised.file, "")
    if raised.kind in ("SyntaxError", "IndentationError", "TabError") and (error := syntax_error(source)):
        return say("syntax_error"), f"{error.msg}. {_line(source, error.lineno or 0)}".strip()
    if raised.kind == "MemoryError":
        return say("out_of_memory"), _line(source, raised.line)
    kind = raised.kind if raised.kind in _KNOWN else say("an_error")
    return say("raised", kind=kind), _line(source, raised.line)


def of_stop(stopped: Stopped, limits: Limits) -> tuple[str, str]:
    return say(f"stopped_{stopped.reason}", **asdict(limits)), ""


def _line(source: str, number: int) -> str:
    lines = source.splitlines()
    return say("at_line", line=number, code=lines[number - 1].strip()[:200]) if 0 < number <= len(lines) else ""
