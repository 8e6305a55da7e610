"""Bringing a learner's notebook up to today's edition."""

from pathlib import Path

from autograder.checking import progress
from autograder.learning.carrying import Carried, carry
from autograder.learning.work import Notebook, Work, published, read_notebook


def in_newest_edition(work: Work, lesson: str, notebook: Notebook) -> Carried:
    return carry(notebook.cells, work.handed_out(lesson, notebook.edition), published(lesson).cells)


def update(work: Work, lesson: str) -> tuple[Carried, Path | None]:
    """Returns what was carried over, and the backup."""
    carried = in_newest_edition(work, lesson, read_notebook(work.path(lesson)))
    backup = work.replace(lesson, carried.cells)
    for name in carried.revised:
        progress.record(work.folder, lesson, name.removeprefix("answer-"), "open")
    return carried, backup
