"""nbgrader's `gradebook.db`, with two tables of ours in it.

nbgrader makes its tables and registers assignments. Marks are written with plain SQL, since its API commits once
for each cell: here one transaction holds a whole notebook, so a kill leaves all of its marks or none.
"""

import sqlite3
import uuid
from collections.abc import Iterable, Iterator, Mapping
from contextlib import closing, contextmanager
from dataclasses import dataclass, field
from datetime import datetime
from pathlib import Path

from autograder.classroom.folder import ClassFolder
from autograder.classroom.results import FORMAT, Result, load_result
from autograder.classroom.roster import Student
from autograder.problem import Problem

LOCK_SECONDS = 120

_OUR_TABLES = f"""
CREATE TABLE IF NOT EXISTS heldout_result (
    student TEXT, lesson TEXT, notebook TEXT, result TEXT NOT NULL, PRIMARY KEY (student, lesson, notebook));
CREATE TABLE IF NOT EXISTS heldout_extension (
    student TEXT, lesson TEXT, until TEXT NOT NULL, PRIMARY KEY (student, lesson));
CREATE TABLE IF NOT EXISTS heldout_format AS SELECT {FORMAT} AS format;
"""


@dataclass(frozen=True)
class Registered:
    """A notebook as `generate_assignment` recorded it. The dicts are by cell name; `sources` have the hidden tests."""

    id: str
    assignment_id: str
    grade_ids: dict[str, str] = field(default_factory=dict)
    comment_ids: dict[str, str] = field(default_factory=dict)
    points: dict[str, float] = field(default_factory=dict)
    sources: dict[str, str] = field(default_factory=dict)


def to_sql(moment: datetime | None) -> str | None:
    return moment.isoformat(" ", "microseconds") if moment else None


def from_sql(text: str | None) -> datetime | None:
    return datetime.fromisoformat(text) if text else None


@contextmanager
def open_gradebook(folder: ClassFolder) -> Iterator["Gradebook"]:
    path = folder.root / "gradebook.db"
    try:
        with closing(sqlite3.connect(path, timeout=LOCK_SECONDS, isolation_level="IMMEDIATE")) as db:
            tables = {name for (name,) in db.execute("SELECT name FROM sqlite_master")}
            if "heldout_format" not in tables:
                _create_nbgraders_tables(folder, path, None if tables else db)
                db.executescript(_OUR_TABLES)
            if db.execute("SELECT format FROM heldout_format").fetchone() != (FORMAT,):
                raise Problem(f"{path} was written by a newer Heldout. Upgrade Heldout to use it.")
            yield Gradebook(db)
    except sqlite3.DatabaseError as error:
        advice = "Close the program that has it open, and run this again." if "locked" in str(error) else ""
        raise Problem(f"{path}: {error}. {advice}".strip()) from None


def _create_nbgraders_tables(folder: ClassFolder, path: Path, empty: sqlite3.Connection | None) -> None:
    from alembic.script import ScriptDirectory
    from nbgrader import api, dbutil

    if empty:
        # Given an empty file, nbgrader asks the `alembic` program for this: seconds of work, and only if on the PATH.
        head = ScriptDirectory(dbutil.ALEMBIC_DIR).get_current_head()
        empty.execute(f"CREATE TABLE alembic_version AS SELECT '{head}' AS version_num")
    course = folder.nbgrader_config().CourseDirectory.get("course_id") or "default_course"
    api.Gradebook(f"sqlite:///{path}", course).close()


class Gradebook:
    def __init__(self, db: sqlite3.Connection) -> None:
        self.db = db

    def notebooks(self) -> dict[tuple[str, str], Registered]:
        """By assignment and notebook name."""
        rows = self.db.execute(
            "SELECT a.name, n.name, n.id, a.id FROM notebook n JOIN assignment a ON a.id = n.assignment_id"
        )
        found = {(lesson, name): Registered(id, assignment) for lesson, name, id, assignment in rows}
        by_id = {notebook.id: notebook for notebook in found.values()}
        for owner, name, id, points, graded in self.db.execute(
            """SELECT notebook_id, name, id, coalesce(g.max_score, t.max_score), g.id IS NOT NULL
            FROM base_cell LEFT JOIN grade_cells g USING (id) LEFT JOIN task_cells t USING (id)"""
        ):
            # A written answer is two of nbgrader's cells: one for its grade, one for its comment.
            if points is not None:
                by_id[owner].points[name], by_id[owner].grade_ids[name] = points, id
            if not graded:
                by_id[owner].comment_ids[name] = id
        for owner, name, source in self.db.execute("SELECT notebook_id, name, source FROM source_cell"):
            by_id[owner].sources[name] = source
        return found

    def students(self) -> dict[str, Student]:
        rows = self.db.execute("SELECT id, first_name, last_name, email, lms_user_id FROM student ORDER BY id")
        return {
            id: Student(id, " ".join(filter(None, [first, last])), email or "", canvas or "")
            for id, first, last, email, canvas in rows
        }

    def add_students(self, students: Iterable[Student]) -> None:
        """What is not known of a student does not erase what was."""
        with self.db:
            self.db.executemany(
                """INSERT INTO student (id, first_name, last_name, email, lms_user_id)
                VALUES (?, '', nullif(?, ''), nullif(?, ''), nullif(?, '')) ON CONFLICT (id) DO UPDATE SET
                last_name = coalesce(CASE WHEN ifnull(first_name, '') = '' THEN excluded.last_name END, last_name),
                email = coalesce(excluded.email, email), lms_user_id = coalesce(excluded.lms_user_id, lms_user_id)""",
                [(student.id, student.name, student.email, student.canvas_id) for student in students],
            )

    def results(self) -> Iterator[Result]:
        return (load_result(text) for (text,) in self.db.execute("SELECT result FROM heldout_result").fetchall())

    def times(self) -> dict[tuple[str, str], datetime | None]:
        rows = self.db.execute(
            "SELECT student_id, name, timestamp FROM submitted_assignment JOIN assignment a ON a.id = assignment_id"
        )
        return {(student, lesson): from_sql(time) for student, lesson, time in rows}

    def save_result(self, result: Result) -> None:
        """Call it inside a transaction."""
        self.db.execute("DELETE FROM heldout_result WHERE student = ? AND lesson = ''", [result.student])
        self.db.execute("INSERT OR REPLACE INTO heldout_result VALUES (?, ?, ?, ?)", [*result.place, result.dumps()])

    def save_time(self, student: str, lesson: str, time: datetime | None) -> None:
        self.db.execute(
            """UPDATE submitted_assignment SET timestamp = ?
            WHERE student_id = ? AND assignment_id = (SELECT id FROM assignment WHERE name = ?)""",
            [to_sql(time), student, lesson],
        )

    def save_marks(
        self, result: Result, notebooks: Mapping[tuple[str, str], Registered], blank: set[str], changed: set[str]
    ) -> None:
        """Call it inside a transaction. Manual marks and comments stay; a mark on a cell whose answer has
        `changed` since is flagged for another look."""
        notebook = notebooks[result.lesson, result.notebook]
        siblings = [one for one in notebooks.values() if one.assignment_id == notebook.assignment_id]
        submitted = self._submitted_notebook(result.student, notebook, siblings)
        self.db.executemany(
            """UPDATE grade SET auto_score = :score, needs_manual_grade =
            CASE WHEN manual_score IS NULL THEN :score IS NULL ELSE needs_manual_grade OR :changed END
            WHERE notebook_id = :notebook AND cell_id = :cell""",
            [
                {
                    "score": m.score,
                    "changed": m.cell in changed,
                    "notebook": submitted,
                    "cell": notebook.grade_ids[m.cell],
                }
                for m in result.marks
            ],
        )
        self.db.executemany(
            "UPDATE comment SET auto_comment = ? WHERE notebook_id = ? AND cell_id = ?",
            [
                ("No response." if name in blank else None, submitted, notebook.comment_ids[name])
                for name in notebook.comment_ids
            ],
        )

    def _submitted_notebook(self, student: str, notebook: Registered, siblings: list[Registered]) -> str:
        """The rows that nbgrader's `add_submission` makes, unless they exist."""
        row = self.db.execute(
            """SELECT n.id FROM submitted_notebook n JOIN submitted_assignment a ON a.id = n.assignment_id
            WHERE a.student_id = ? AND a.assignment_id = ? AND n.notebook_id = ?""",
            [student, notebook.assignment_id, notebook.id],
        ).fetchone()
        if row:
            return str(row[0])
        submission, ids = _new_id(), {sibling.id: _new_id() for sibling in siblings}
        self.db.execute(
            "INSERT INTO submitted_assignment (id, assignment_id, student_id) VALUES (?, ?, ?)",
            [submission, notebook.assignment_id, student],
        )
        for sibling in siblings:
            self.db.execute(
                "INSERT INTO submitted_notebook (id, assignment_id, notebook_id, flagged) VALUES (?, ?, ?, 0)",
                [ids[sibling.id], submission, sibling.id],
            )
            # As in nbgrader, a notebook that is absent from an assignment scores nothing.
            self.db.executemany(
                "INSERT INTO grade (id, notebook_id, cell_id, auto_score, needs_manual_grade) VALUES (?, ?, ?, 0, 0)",
                [(_new_id(), ids[sibling.id], sibling.grade_ids[name]) for name in sibling.points],
            )
            self.db.executemany(
                "INSERT INTO comment (id, notebook_id, cell_id) VALUES (?, ?, ?)",
                [(_new_id(), ids[sibling.id], sibling.comment_ids[name]) for name in sibling.comment_ids],
            )
        return ids[notebook.id]


def _new_id() -> str:
    return uuid.uuid4().hex
