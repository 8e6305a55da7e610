"""All that is needed to mark one of a class's notebooks, as a value that can be sent to another machine."""

import hashlib
import json
import re
from dataclasses import dataclass
from importlib.metadata import version
from pathlib import Path
from typing import Any

from autograder.checking.key import ExerciseKey, load_key
from autograder.classroom.folder import ClassFolder
from autograder.classroom.gradebook import Registered
from autograder.problem import Problem
from autograder.recovery.reading import Cell, read_cells

_IMPORT = re.compile(r"^(?:import [\w., ]+|from [\w.]+ import (?:\([^)]*\)|[\w, ]+))", re.MULTILINE)


@dataclass(frozen=True)
class Master:
    """`cells` are as handed out. `sources` (with hidden tests), `points` and `guides` are by cell name."""

    lesson: str
    notebook: str
    cells: list[Cell]
    metadata: dict[str, Any]
    sources: dict[str, str]
    points: dict[str, float]
    guides: dict[str, str]
    exercises: dict[str, ExerciseKey]  # by the name of the check cell
    files: dict[str, bytes]
    digest: str

    def imports(self) -> list[str]:
        """What its own code imports, for the sandbox to load once."""
        given = [cell for cell in self.cells if cell.kind == "code" and not cell.is_demo]
        return [statement for cell in given for statement in _IMPORT.findall(cell.source)]


def read_own(path: Path) -> list[Cell]:
    """The cells of one of the class's or the course's own notebooks."""
    try:
        return read_cells(path.read_bytes())
    except Problem as problem:
        raise Problem(f"{path} {problem}.") from None


def load_master(folder: ClassFolder, lesson: str, notebook: str, registered: Registered) -> Master:
    released, source = folder.release(lesson) / f"{notebook}.ipynb", folder.source(lesson) / f"{notebook}.ipynb"
    content = released.read_bytes()
    metadata = json.loads(content).get("metadata", {})
    files = {
        name.as_posix(): (folder.source(lesson) / name).read_bytes()
        for name in sorted(p.relative_to(source.parent) for p in source.parent.rglob("*") if p.is_file())
        if name.suffix != ".ipynb" and not any(part.startswith(".") for part in name.parts)
    }
    marked_by = [version("heldout"), registered.id, folder.limits, content, sorted(registered.sources.items())]
    digest = hashlib.sha256(repr([*marked_by, *files]).encode())
    exercises, guides = {}, {}
    if "heldout" in metadata and notebook == metadata["heldout"]["lesson"] == lesson:
        exercises = {f"check-{one.name}": one for one in load_key(folder.secret_key(lesson)).exercises}
        guides = {cell.id: cell.source for cell in read_own(source) if cell.is_answer and cell.kind == "markdown"}
        digest.update(folder.secret_key(lesson).read_bytes())
    for data in files.values():
        digest.update(data)
    cells = read_own(released)
    return Master(
        lesson,
        notebook,
        cells,
        metadata,
        registered.sources,
        registered.points,
        guides,
        exercises,
        files,
        digest.hexdigest(),
    )
