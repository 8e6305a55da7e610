"""Marking a saved notebook from a clean start, on the public cases: a rehearsal of handing it in."""

import json
import subprocess
import tempfile
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import nbformat
from jupyter_client import AsyncKernelManager
from jupyter_client.kernelspec import KernelSpecManager
from nbclient import NotebookClient
from nbclient.exceptions import CellTimeoutError, DeadKernelError

from autograder import course
from autograder.learning.updating import in_newest_edition
from autograder.learning.work import Notebook, Work, published
from autograder.problem import Problem
from autograder.recovery.answers import recover
from autograder.recovery.reading import Cell, read_cells
from autograder.recovery.recognising import Recogniser

SECONDS_A_CELL = 120


@dataclass(frozen=True)
class Outcome:
    passed: bool
    report: str


@dataclass(frozen=True)
class Rehearsal:
    """`errors` describes the cells, other than checks and demonstrations, that raised."""

    checks: list[Outcome]
    errors: list[str]
    unwritten: int


def lesson_of(notebook: Notebook, path: Path) -> str:
    lessons = Recogniser({name: published(name).cells for name in course.lesson_names()}).candidates(notebook.cells)
    if len(lessons) != 1:
        raise Problem(f"{path} is not recognisably one of this course's lessons.")
    return lessons[0]


def rehearse(work: Work, lesson: str, notebook: Notebook) -> Rehearsal:
    # Carrying restores the set-up cells and the checks, whatever has been done to them.
    cells = read_cells(json.dumps({"cells": in_newest_edition(work, lesson, notebook).cells}).encode())
    handed_out = published(lesson).cells
    answers = recover(cells, handed_out).answers
    unwritten = sum(cell.is_answer and cell.kind != "code" and cell.id not in answers for cell in handed_out)

    # As in marking, the last attempt is the one that is checked, wherever it stands.
    strays = {name.replace("answer-", "check-", 1): one.cell for name, one in answers.items() if one.cell.id != name}
    program = [one for cell in cells for one in (strays.get(cell.id), cell) if one and one.kind == "code"]
    rehearsal = _mark([cell for cell in program if not cell.is_demo], unwritten)
    # The demonstrations take most of the time, so they run only if the learner's code may need their names.
    if any("NameError" in text for text in rehearsal.errors + [check.report for check in rehearsal.checks]):
        return _mark(program, unwritten)
    return rehearsal


def _mark(program: list[Cell], unwritten: int) -> Rehearsal:
    checks, errors = [], []
    for cell, (error, shown) in zip(program, _run(program)):
        if cell.nbgrader.get("grade") and not cell.is_answer:
            passed = error is None
            checks.append(Outcome(passed, shown or f"{'✓' if passed else '✗'} {cell.id} {error or ''}".strip()))
        elif error and not cell.is_demo:  # A demonstration fails whenever an answer that it calls does.
            errors.append(f"{_describe(cell)} raised {error}")
    return Rehearsal(checks, errors, unwritten)


def _run(program: list[Cell]) -> list[tuple[str | None, str]]:
    """Each cell's error, if it raised one, and the text that it displayed."""
    notebook = nbformat.v4.new_notebook(cells=[nbformat.v4.new_code_cell(cell.source) for cell in program])
    started: list[int] = []
    errors: dict[int, str] = {}

    def note_error(cell_index: int, execute_reply: dict[str, Any], **_: Any) -> None:
        errors[cell_index] = "{ename}: {evalue}".format_map(execute_reply["content"])

    # With no folder to find kernels in, `python3` can only mean this Python.
    kernel = AsyncKernelManager(kernel_name="python3", kernel_spec_manager=KernelSpecManager(kernel_dirs=[]))
    client = NotebookClient(notebook, kernel, timeout=SECONDS_A_CELL, allow_errors=True, shutdown_kernel="immediate")
    client.on_cell_execute = lambda cell_index, **_: started.append(cell_index)
    client.on_cell_error = note_error
    client.log.disabled = True
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:
        try:
            client.execute(cwd=folder, cleanup_kc=True, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
        except CellTimeoutError:
            where = _describe(program[started[-1]])
            raise Problem(f"{where} was still running after {SECONDS_A_CELL} s. Is there an endless loop?") from None
        except DeadKernelError:
            raise Problem(f"{_describe(program[started[-1]])} made Python stop.") from None
    shown = [[out.data.get("text/plain", "") for out in cell.outputs if "data" in out] for cell in notebook.cells]
    return [(errors.get(index), texts[-1] if texts else "") for index, texts in enumerate(shown)]


def _describe(cell: Cell) -> str:
    first_line = cell.text.partition("\n")[0]
    return f"The cell that starts `{first_line[:60]}`"
