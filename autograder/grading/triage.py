"""What is new or changed and must be run, what is as it was, and what cannot be marked."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any

from autograder.classroom.gradebook import Gradebook
from autograder.classroom.results import Result
from autograder.collecting.collect import File
from autograder.grading.recording import Recorder
from autograder.grading.sorting import Name, Sorted
from autograder.marking.master import Master


@dataclass(frozen=True)
class Pending:
    result: Result
    file: File


def triage(
    everyone: list[Sorted],
    masters: dict[Name, Master],
    book: Gradebook,
    recorder: Recorder,
    force: bool,
    warnings: list[str],
) -> tuple[list[Pending], int]:
    """Record all that needs no code to run. Returns the rest, and the number of notebooks that are unchanged."""
    stored, times = {result.place: result for result in book.results()}, book.times()
    pending, unchanged = [], 0
    with book.db:
        for one in everyone:
            student, lms = one.submission.student.id, one.submission.lms
            for name, chosen in one.chosen.items():
                notes = (*one.submission.notes, *chosen.file.notes, *chosen.notes)
                notes += tuple(file.cause for file in one.unreadable.get(name, []) if file.damaged)
                result = Result(student, *name, "marked", notes, lms, f"{chosen.digest}:{masters[name].digest}")
                old, old_time, time = stored.get(result.place), times.get((student, name[0])), chosen.file.time
                same = old is not None and old.digest == result.digest
                if old_time and time and time < old_time and not same and not force:
                    warnings.append(
                        f"{student}: {chosen.file.name} is older than the version marked already, which stays"
                    )
                elif old and same and not force and recorder.autograded(result).exists():
                    unchanged += 1
                    result = replace(result, marks=old.marks, repairs=old.repairs, lms=lms or old.lms)
                    if result != old or (time or old_time) != old_time:
                        recorder.arrived(result, time or old_time)
                else:
                    pending.append(Pending(result, replace(chosen.file, time=time or (old_time if same else None))))
            for result in _unmarkable(one, set(masters), stored, warnings):
                book.save_result(result)
    return pending, unchanged


def _unmarkable(one: Sorted, names: set[Name], stored: dict[Any, Result], warnings: list[str]) -> Iterator[Result]:
    """A file that cannot be placed may be any of the batch's lessons that the student lacks."""
    submission = one.submission
    student = submission.student.id
    damaged = [file.cause for file in one.strays if file.damaged]
    strays = damaged or ([] if one.chosen else [file.cause for file in one.strays])
    lacking = [name for name in sorted(names) if name not in one.chosen]
    known = any(place[0] == student and place[1] for place in stored) if not names else True
    for name in lacking if known else [("", "")]:
        old = stored.get((student, *name))
        has_marks = old is not None and old.status == "marked"
        causes = [file.cause for file in one.unreadable.get(name, [])][:3] or ([] if has_marks else strays[:3])
        if causes:
            notes = (*causes, *["the marks for an earlier version are still in the gradebook"] * has_marks)
            yield Result(student, *name, "not_graded", (*submission.notes, *notes), submission.lms)
            damaged = [cause for cause in damaged if cause not in causes]
        elif old is None and not one.chosen and not one.unreadable and not one.strays:
            yield Result(student, *name, "missing", (*submission.notes, "no files were handed in"), submission.lms)
    warnings += [f"{student}: {cause}" for cause in damaged[:3]]
