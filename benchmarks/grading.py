"""`heldout grade` beside stock `nbgrader autograde`, on the same class: python -m benchmarks.grading"""

import json
import shutil
import statistics
import tempfile
from pathlib import Path

import click

from autograder import course
from benchmarks.measuring import NBGRADER, heldout, measure, report, use_two_cores

LESSONS = course.lesson_names()[1:]


def stock_class(top: Path, name: str, notebooks: list[Path], demonstrations: bool) -> Path:
    root = shutil.copytree(top / "new", top / name)
    for path in notebooks:
        notebook = json.loads(path.read_bytes())
        if not demonstrations:
            notebook["cells"] = [cell for cell in notebook["cells"] if "demo" not in cell["metadata"].get("tags", [])]
        copy = root / "submitted" / path.parent.name / path.stem / path.name
        copy.parent.mkdir(parents=True)
        copy.write_text(json.dumps(notebook))
    return root


def stock_rate(root: Path, count: int, students: list[str]) -> float:
    """Notebooks a second, with a process for each pattern of students. nbgrader's start-up is taken off, since a
    whole class would spread it thinner than this sample does."""
    commands = [[*NBGRADER, "autograde", "*", "--student", pattern] for pattern in students]
    seconds = measure(*commands, cwd=root).seconds
    assert len(list(root.glob("autograded/*/*/*.ipynb"))) == count
    return count / (seconds - measure(*commands, cwd=root).seconds)


@click.command()
@click.option("--students", default=100)
@click.option("--sample", default=4, help="Notebooks of each lesson that stock nbgrader marks; an even number.")
def main(students: int, sample: int) -> None:
    use_two_cores()
    with tempfile.TemporaryDirectory() as scratch:
        top, count = Path(scratch), students * len(LESSONS)
        heldout(top, "init", "new")
        heldout(top, "sample-class", "inbox", "--students", students, "--no-accidents")
        shutil.copytree(top / "new", top / "ours")
        first = heldout(top, "grade", "inbox", "--class", "ours")
        rate = count / first.seconds
        report(
            f"heldout grade, {count} notebooks", f"{first.seconds:.1f} s, {rate:.2f} a second, {first.megabytes:.0f} MB"
        )
        again = heldout(top, "grade", "inbox", "--class", "ours")
        report(
            "again, with nothing changed", f"{again.seconds:.1f} s, {again.seconds / first.seconds:.1%} of the first"
        )

        # Other students for each lesson, so that the sample is not one weak or strong student's.
        notebooks = [
            top / "inbox" / f"s{(sample * at + n) % students + 1:04}" / f"{lesson}.ipynb"
            for at, lesson in enumerate(LESSONS)
            for n in range(sample)
        ]
        peers = [
            ("nbgrader, demonstrations removed", False, ["*"]),
            ("two nbgrader processes, demonstrations removed", False, ["*[13579]", "*[02468]"]),
            ("nbgrader, unmodified notebooks", True, ["*"]),
        ]
        for at, (label, demonstrations, patterns) in enumerate(peers):
            theirs = stock_rate(stock_class(top, f"stock-{at}", notebooks, demonstrations), len(notebooks), patterns)
            report(
                f"{label} ({len(notebooks)})", f"{theirs:.3f} a second; heldout is {rate / theirs:.1f} times as fast"
            )

        pairs = []
        for path in notebooks[::sample]:
            root = stock_class(top, f"cold-{path.stem}", [path], demonstrations=False)
            stock = measure([*NBGRADER, "autograde", path.stem], cwd=root).seconds
            ours = heldout(
                top, "grade", path, "--class", shutil.copytree(top / "new", top / f"one-{path.stem}")
            ).seconds
            pairs.append((ours, stock))
        medians = [statistics.median(column) for column in zip(*pairs)]
        worst = max(ours / stock for ours, stock in pairs)
        report("one notebook, cold, median over lessons", "heldout {:.1f} s, nbgrader {:.1f} s".format(*medians))
        report("one notebook, cold, worst lesson", f"{worst:.2f} of nbgrader's time")


if __name__ == "__main__":
    main()
