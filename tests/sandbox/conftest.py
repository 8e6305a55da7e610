import sys

import pytest

from autograder.problem import Problem
from autograder.sandbox import Limits, Sandbox

SMALL = Limits(exercise_seconds=5, memory_mb=200, disk_mb=2, output_mb=1)


@pytest.fixture(scope="session")
def confined():
    try:
        sandbox = Sandbox([], SMALL)
    except Problem as problem:
        pytest.skip(str(problem).splitlines()[0])
    with sandbox:
        yield sandbox


@pytest.fixture(scope="session")
def unconfined():
    if sys.platform != "linux":
        pytest.skip("These tests watch processes through /proc.")
    with Sandbox([], SMALL, confine=False) as sandbox:
        yield sandbox


@pytest.fixture
def session(confined):
    with confined.session() as opened:
        yield opened
