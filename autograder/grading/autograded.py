"""The notebook in `autograded/`, which Formgrader and nbgrader's own feedback read."""

import json
from dataclasses import dataclass, field
from typing import Any

from autograder.classroom.prose import safe_html
from autograder.classroom.results import CellMark
from autograder.grading.master import Master
from autograder.recovery.answers import Found, Recovered
from autograder.recovery.reading import Cell
from autograder.sandbox import Ran


@dataclass(frozen=True)
class Marked:
    """`outputs` are by index in the master, and only kept where there are no secret cases to give away."""

    work: Recovered
    marks: tuple[CellMark, ...] = ()
    outputs: dict[int, Ran] = field(default_factory=dict)
    unmarkable: str = ""


def outputs_of(ran: Ran) -> list[dict[str, Any]]:
    streams = {"stdout": ran.stdout, "stderr": ran.stderr}
    outputs: list[dict[str, Any]] = [_stream(name, text) for name, text in streams.items() if text]
    if ran.raised:
        outputs.append(_error(ran.raised.kind, ran.raised.message))
    elif ran.result is not None:
        data = {"text/plain": ran.result}
        outputs.append({"output_type": "execute_result", "data": data, "metadata": {}, "execution_count": None})
    return outputs


def autograded_notebook(master: Master, marked: Marked) -> bytes:
    """The master with the student's cells in it. None of their metadata or saved outputs is carried over."""
    marks = {mark.cell: mark for mark in marked.marks}
    own: dict[int, list[Found]] = {}
    for found in marked.work.own:
        own.setdefault(found.after, []).append(found)
    cells = [_students(found.cell, {}) for found in own.get(-1, [])]
    for index, cell in enumerate(master.cells):
        if cell.is_answer and cell.id in marked.work.answers:
            stored = _students(marked.work.answers[cell.id].cell, cell.raw["metadata"])
        else:
            stored = cell.raw | {"source": cell.source if cell.is_answer else master.sources.get(cell.id, cell.source)}
        if cell.kind == "code":
            stored["outputs"] = _outputs(marked.outputs.get(index), marks.get(cell.id))
        cells.append(stored)
        if cell.id in master.guides and cell.id in marked.work.answers:
            guide = f"<details><summary>For the marker</summary>{safe_html(master.guides[cell.id])}</details>"
            cells.append({"cell_type": "markdown", "metadata": {}, "source": guide})
        cells += [_students(found.cell, {}) for found in own.get(index, [])]
    numbered = [cell | {"id": f"cell-{at}"} for at, cell in enumerate(cells)]
    return json.dumps({"cells": numbered, "metadata": master.metadata, "nbformat": 4, "nbformat_minor": 5}).encode()


def _students(cell: Cell, metadata: dict[str, Any]) -> dict[str, Any]:
    if cell.kind == "code":
        return {
            "cell_type": "code",
            "metadata": metadata,
            "source": cell.source,
            "outputs": [],
            "execution_count": None,
        }
    # Formgrader renders Markdown as it stands, scripts too, in a page that holds the instructor's token.
    source = safe_html(cell.source, cell.raw.get("attachments"))
    return {"cell_type": "markdown", "metadata": metadata | {"heldout": {"text": cell.source}}, "source": source}


def _outputs(ran: Ran | None, mark: CellMark | None) -> list[dict[str, Any]]:
    if ran:
        return outputs_of(ran)
    if mark is None or mark.score is None:
        return []
    return [_error("NotPassed", f"{mark.what} {mark.why}".strip())] if mark.what else [_stream("stdout", "✓\n")]


def _stream(name: str, text: str) -> dict[str, Any]:
    return {"output_type": "stream", "name": name, "text": text}


def _error(kind: str, message: str) -> dict[str, Any]:
    return {"output_type": "error", "ename": kind, "evalue": message, "traceback": [f"{kind}: {message}"]}
