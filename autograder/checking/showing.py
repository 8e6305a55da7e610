"""Putting a report on the screen, and stopping Run All without a traceback."""

import os
import sys
from typing import Any

from autograder.checking.report import Report


class NotPassed(Exception):
    """A check did not pass. It has to raise: nbgrader gives full marks to any test cell that does not."""

    def __init__(self, report: Report) -> None:
        super().__init__(str(report))
        self.report = report

    def _render_traceback_(self) -> list[str]:
        return str(self).splitlines()


def under_nbgrader() -> bool:
    return "NBGRADER_EXECUTION" in os.environ


def show(report: Report) -> None:
    if _shell():
        sys.modules["IPython.display"].display(report)
    else:
        print(report)


def stop(report: Report) -> NotPassed:
    """The exception to raise. A notebook shows its report; nbgrader needs a real error output, in plain text."""
    if (shell := _shell()) and not under_nbgrader():
        shell.set_custom_exc((NotPassed,), _show_report)
    return NotPassed(report)


def _show_report(shell: Any, kind: type, error: NotPassed, *_: Any, **__: Any) -> None:
    show(error.report)


def _shell() -> Any:
    return sys.modules["IPython"].get_ipython() if "IPython.display" in sys.modules else None
