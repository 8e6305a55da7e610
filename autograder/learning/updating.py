"""Bringing a learner's notebook up to today's edition."""

from pathlib import Path

from autograder.checking import progress
from autograder.learning.carrying import Carried, carry
from autograder.learning.work import Work, published, read_notebook


def update(work: Work, lesson: str) -> tuple[Carried, Path | None]:
    """Returns what was carried over, and the backup."""
    notebook = read_notebook(work.path(lesson))
    carried = carry(notebook.cells, work.handed_out(lesson, notebook.edition), published(lesson).cells)
    backup = work.replace(lesson, carried.cells)
    for name in carried.revised:
        progress.record(work.folder, lesson, name.removeprefix("answer-"), "open")
    return carried, backup
