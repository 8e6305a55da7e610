"""Marking a saved notebook as a class would, but on the public cases: a rehearsal of handing it in."""

from pathlib import Path

from autograder import course
from autograder.checking.key import load_key
from autograder.learning.work import Notebook, published
from autograder.marking.marker import mark
from autograder.marking.marks import CellMark
from autograder.marking.master import Master
from autograder.problem import Problem
from autograder.recovery.recognising import Recogniser
from autograder.sandbox import Limits, Sandbox

LIMITS = Limits()


def lesson_of(notebook: Notebook, path: Path) -> str:
    lessons = Recogniser({name: published(name).cells for name in course.lesson_names()}).candidates(notebook.cells)
    if len(lessons) != 1:
        raise Problem(f"{path} is not recognisably one of this course's lessons.")
    return lessons[0]


def rehearse(lesson: str, notebook: Notebook) -> tuple[CellMark, ...]:
    """It is the learner's own code, so it runs unconfined, which works on every system."""
    cells = published(lesson).cells
    points = {cell.id: float(cell.nbgrader["points"]) for cell in cells if cell.nbgrader.get("grade")}
    exercises = {f"check-{one.name}": one for one in load_key(course.KEYS / f"{lesson}.json").exercises}
    master = Master(lesson, lesson, cells, points, exercises)
    with Sandbox(master.imports(), LIMITS, confine=False) as sandbox:
        marked = mark(master, notebook.cells, sandbox, LIMITS)
    if marked.unmarkable:
        raise Problem(f"The notebook cannot be marked: {marked.unmarkable}.")
    return marked.marks
