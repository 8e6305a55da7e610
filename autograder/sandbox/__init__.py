"""Runs students' code in confined processes. Cells and inputs go in, and only plain values come out.

In the grader: sandbox, session, replies, scratch, and forking (Linux) or spawning (elsewhere).
In the other processes: parent, warming, confining, system_calls, worker and shell.
"""

from autograder.sandbox.limits import Limits
from autograder.sandbox.replies import Ran, Stopped
from autograder.sandbox.sandbox import Sandbox
from autograder.sandbox.session import Session

__all__ = ["Limits", "Ran", "Sandbox", "Session", "Stopped"]
