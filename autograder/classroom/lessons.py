"""Putting lessons into a class, where they stay as they were handed out, and releasing what is in `source/`."""

import logging
from collections.abc import Iterable
from pathlib import Path

from autograder import course
from autograder.classroom.folder import ClassFolder
from autograder.classroom.gradebook import Gradebook
from autograder.files import write_whole
from autograder.problem import Problem


def assignments(folder: ClassFolder) -> list[str]:
    """Our lessons and plain nbgrader assignments alike."""
    return sorted({path.parent.name for path in folder.root.glob("source/[!.]*/[!.]*.ipynb")})


def notebooks(directory: Path) -> list[Path]:
    return sorted(directory.glob("[!.]*.ipynb"))


def add_lessons(folder: ClassFolder, book: Gradebook, names: Iterable[str]) -> None:
    """Freeze those of the course's lessons that the class does not have yet."""
    for name in sorted(set(names) - set(assignments(folder))):
        _freeze(folder, name)
    release(folder, book)


def release(folder: ClassFolder, book: Gradebook) -> None:
    """Run nbgrader's `generate_assignment` on each assignment that is new or was edited."""
    known = book.notebooks()
    for name in assignments(folder):
        for source in notebooks(folder.source(name)):
            released = folder.release(name) / source.name
            fresh = released.exists() and released.stat().st_mtime >= source.stat().st_mtime
            if not fresh or (name, source.stem) not in known:
                _generate(folder, name)
                break


def _freeze(folder: ClassFolder, name: str) -> None:
    from autograder.building.drawing import draw_key
    from autograder.building.notebooks import dumps, master_notebook
    from autograder.building.source import read_lesson

    if not (course.SOLUTIONS / name / "lesson.md").exists():
        raise Problem(f"This copy of the course has no solutions, so it cannot add {name} to a class.")
    lesson = read_lesson(course.SOLUTIONS / name)
    write_whole(folder.secret_key(name), draw_key(lesson, folder.seed(), secret=True).dumps().encode())
    write_whole(folder.public_key(name), (course.KEYS / f"{name}.json").read_bytes())
    # Last, because it is the notebook that makes the lesson part of the class.
    write_whole(folder.source(name) / f"{name}.ipynb", dumps(master_notebook(lesson)).encode())


class _Errors(logging.Handler):
    def __init__(self) -> None:
        super().__init__(logging.ERROR)
        self.last_lines: list[str] = []

    def emit(self, record: logging.LogRecord) -> None:
        self.last_lines.append(record.getMessage().strip().splitlines()[-1])


def _generate(folder: ClassFolder, name: str) -> None:
    from nbgrader.converters import GenerateAssignment, NbGraderException
    from nbgrader.coursedir import CourseDirectory
    from nbgrader.utils import chdir

    config = folder.nbgrader_config()
    config.CourseDirectory.assignment_id = name
    log, errors = logging.Logger("nbgrader"), _Errors()
    log.addHandler(errors)
    converter = GenerateAssignment(CourseDirectory(config=config), config=config, log=log, force=True)
    try:
        with chdir(str(folder.root)):
            converter.start()
    except NbGraderException as error:
        causes = [line for line in errors.last_lines if "Error: " in line] or [str(error)]
        raise Problem(f"nbgrader cannot release {folder.source(name)}: {causes[0]}") from None
