"""Moving work to a student's roster id, when the roster arrives after the work was marked under the LMS's id."""

import shutil
from collections.abc import Mapping
from dataclasses import replace

from autograder.classroom.folder import ClassFolder
from autograder.classroom.gradebook import Gradebook


def rename_students(folder: ClassFolder, book: Gradebook, new_ids: Mapping[str, str]) -> None:
    """Manual marks move too. A lesson that is stored under both ids stays where it is."""
    if not new_ids.keys() & book.students().keys():
        return
    results = list(book.results())
    taken = {(result.student, result.lesson) for result in results}
    moving = [r for r in results if r.student in new_ids and (new_ids[r.student], r.lesson) not in taken]
    for result in moving:
        for step in ("submitted", "autograded"):
            old = folder.work(step, result.student, result.lesson)
            if result.lesson and old.is_dir():
                new = folder.work(step, new_ids[result.student], result.lesson)
                shutil.copytree(old, new, dirs_exist_ok=True, copy_function=shutil.copyfile)
    with book.db:
        for result in moving:
            values = [new_ids[result.student], result.student, result.lesson]
            book.db.execute(
                """UPDATE submitted_assignment SET student_id = ?
                WHERE student_id = ? AND assignment_id = (SELECT id FROM assignment WHERE name = ?)""",
                values,
            )
            book.db.execute(
                "UPDATE OR IGNORE heldout_extension SET student = ? WHERE student = ? AND lesson = ?", values
            )
            book.db.execute(
                "DELETE FROM heldout_result WHERE student = ? AND lesson = ? AND notebook = ?", result.place
            )
            book.save_result(replace(result, student=new_ids[result.student]))
        book.db.executemany(
            """DELETE FROM student WHERE id = :id AND NOT EXISTS (SELECT 1 FROM heldout_result WHERE student = :id)
            AND NOT EXISTS (SELECT 1 FROM submitted_assignment WHERE student_id = :id)""",
            [{"id": old} for old in new_ids],
        )
    for result in moving:
        for step in ("autograded", "feedback"):
            shutil.rmtree(folder.work(step, result.student, result.lesson), ignore_errors=True)
