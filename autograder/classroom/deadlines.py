"""Due times, extensions and late penalties, in nbgrader's own fields."""

import logging
from datetime import datetime, timedelta

from traitlets.utils.importstring import import_item

from autograder.classroom.folder import ClassFolder
from autograder.classroom.gradebook import Gradebook, from_sql, to_sql
from autograder.problem import Problem

# SQLAlchemy stores an interval in SQLite as a time after this one.
_EPOCH = datetime(1970, 1, 1)
_SUBMISSION = "student_id = :student AND assignment_id = (SELECT id FROM assignment WHERE name = :lesson)"


def set_due(book: Gradebook, lesson: str, due: datetime | None) -> None:
    with book.db:
        book.db.execute("UPDATE assignment SET duedate = ? WHERE name = ?", [to_sql(due), lesson])


def set_extension(book: Gradebook, student: str, lesson: str, until: datetime | None) -> None:
    """nbgrader keeps an extension on the submission, so ours waits in a table until there is one."""
    if until and not book.db.execute("SELECT duedate FROM assignment WHERE name = ?", [lesson]).fetchone()[0]:
        raise Problem(f"{lesson} has no due time to extend. Set the class's first.")
    values = {"student": student, "lesson": lesson, "until": to_sql(until)}
    with book.db:
        book.db.execute("DELETE FROM heldout_extension WHERE student = :student AND lesson = :lesson", values)
        book.db.execute(f"UPDATE submitted_assignment SET extension = NULL WHERE {_SUBMISSION}", values)
        if until:
            book.db.execute("INSERT INTO heldout_extension VALUES (:student, :lesson, :until)", values)


def seconds_late(submitted: str | None, due: str | None, extension: str | None) -> float | None:
    """From the gradebook's columns. None if the submission's time is unknown, or nothing is due."""
    if not submitted or not due:
        return None
    late = datetime.fromisoformat(submitted) - datetime.fromisoformat(due) - ((from_sql(extension) or _EPOCH) - _EPOCH)
    return max(0.0, late.total_seconds())


def apply_deadlines(folder: ClassFolder, book: Gradebook) -> None:
    """Work out every penalty afresh, since a due time, the policy or a manual mark may have changed."""
    with book.db:
        for student, lesson, until, due in book.db.execute(
            """SELECT student, lesson, until, duedate FROM heldout_extension
            JOIN assignment ON name = lesson WHERE duedate IS NOT NULL"""
        ).fetchall():
            extra = max(datetime.fromisoformat(until) - datetime.fromisoformat(due), timedelta())
            values = {"student": student, "lesson": lesson, "extra": to_sql(_EPOCH + extra)}
            book.db.execute(f"UPDATE submitted_assignment SET extension = :extra WHERE {_SUBMISSION}", values)
        book.db.execute("UPDATE submitted_notebook SET late_submission_penalty = NULL WHERE late_submission_penalty")
        late = book.db.execute(
            """SELECT n.id, student_id, timestamp, duedate, extension,
                total(coalesce(manual_score, auto_score) + coalesce(extra_credit, 0))
            FROM grade JOIN submitted_notebook n ON n.id = grade.notebook_id
            JOIN submitted_assignment s ON s.id = n.assignment_id JOIN assignment a ON a.id = s.assignment_id
            WHERE timestamp > duedate GROUP BY n.id"""
        ).fetchall()
        if late:
            _penalise(folder, book, late)


def _penalise(folder: ClassFolder, book: Gradebook, late: list[tuple]) -> None:
    config = folder.nbgrader_config()
    policy = config.AssignLatePenalties.get("plugin_class", "nbgrader.plugins.LateSubmissionPlugin")
    penalties = []
    try:
        plugin = (import_item(policy) if isinstance(policy, str) else policy)(config=config)
        plugin.log = logging.Logger("late policy")
        for notebook, student, submitted, due, extension, score in late:
            if seconds := seconds_late(submitted, due, extension):
                penalty = plugin.late_submission_penalty(student, score, seconds)
                penalties.append((min(max(penalty or 0, 0), score), notebook))
    except Exception as error:  # The plug-in may be the instructor's own.
        raise Problem(f"The late policy in nbgrader_config.py failed: {type(error).__name__}: {error}") from None
    book.db.executemany("UPDATE submitted_notebook SET late_submission_penalty = ? WHERE id = ?", penalties)
