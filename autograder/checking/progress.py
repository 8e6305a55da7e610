"""A learner's progress, kept beside the notebooks. Standard library only.

Format 1 is one small file for each exercise, `.heldout/progress-1/<lesson>/<exercise>`, which holds `right`
or `wrong`. Two notebooks therefore never write the same file, and damage costs one tick.
"""

from contextlib import suppress
from pathlib import Path
from typing import Literal

from autograder.course import Outline

State = Literal["right", "wrong", "open"]


def lesson_folder(work: Path, lesson: str) -> Path:
    return work / ".heldout" / "progress-1" / lesson


def record(work: Path, lesson: str, exercise: str, state: State) -> None:
    path = lesson_folder(work, lesson) / exercise
    with suppress(OSError):  # A check works in a read-only folder too.
        if state == "open":
            path.unlink(missing_ok=True)
        else:
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(state.encode())


def states(work: Path, lesson: Outline) -> dict[str, State]:
    return {name: _state(lesson_folder(work, lesson.name) / name) for name in lesson.exercises}


def count_right(work: Path, lesson: Outline) -> int:
    return list(states(work, lesson).values()).count("right")


def next_lesson(work: Path, lessons: list[Outline]) -> Outline | None:
    """The first unfinished lesson."""
    return next((lesson for lesson in lessons if count_right(work, lesson) < len(lesson.exercises)), None)


def _state(path: Path) -> State:
    known: dict[bytes, State] = {b"right": "right", b"wrong": "wrong"}
    try:
        return known.get(path.read_bytes().strip(), "open")
    except OSError:
        return "open"
