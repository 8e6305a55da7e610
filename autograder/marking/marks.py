"""What marking a notebook gives, and a cell's outputs as a notebook stores them."""

from dataclasses import dataclass, field
from typing import Any

from autograder.recovery.answers import Recovered
from autograder.sandbox import Ran


@dataclass(frozen=True)
class CellMark:
    """The verdict on one graded cell. `score` is None where a person must mark it; `mistake` names a known one."""

    cell: str
    score: float | None
    what: str = ""
    why: str = ""
    mistake: str = ""
    attempted: bool = True


@dataclass(frozen=True)
class Marked:
    """`outputs` are by index in the master, and only kept where there are no secret cases to give away."""

    work: Recovered
    marks: tuple[CellMark, ...] = ()
    outputs: dict[int, Ran] = field(default_factory=dict)
    unmarkable: str = ""


def outputs_of(ran: Ran) -> list[dict[str, Any]]:
    streams = {"stdout": ran.stdout, "stderr": ran.stderr}
    outputs: list[dict[str, Any]] = [stream_output(name, text) for name, text in streams.items() if text]
    if ran.raised:
        outputs.append(error_output(ran.raised.kind, ran.raised.message))
    elif ran.result is not None:
        data = {"text/plain": ran.result}
        outputs.append({"output_type": "execute_result", "data": data, "metadata": {}, "execution_count": None})
    return outputs


def stream_output(name: str, text: str) -> dict[str, Any]:
    return {"output_type": "stream", "name": name, "text": text}


def error_output(kind: str, message: str) -> dict[str, Any]:
    return {"output_type": "error", "ename": kind, "evalue": message, "traceback": [f"{kind}: {message}"]}
