"""A lesson's key: the cases, and what the reference and each known mistake make of them."""

import hashlib
import json
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

from autograder.problem import Problem

FORMAT = 1
BLANK = "____"


@dataclass(frozen=True)
class ProbeKey:
    """A second call with some inputs changed, after which `part` of the result must stay, or must move."""

    text: str
    changes: dict[str, Any]
    part: list[Any]
    moves: bool


@dataclass(frozen=True)
class CaseKey:
    """`inputs` and `given` are encoded; `expected` is a flattened result, or flattened facts."""

    inputs: dict[str, Any]
    given: dict[str, Any]
    labels: list[str]
    probes: list[ProbeKey]
    expected: Any


@dataclass(frozen=True)
class MistakeKey:
    """`traces` holds a flattened `Observation.trace` for each case, or nothing if it is unrepeatable."""

    name: str
    what: str
    why: str
    unrepeatable: bool
    traces: list[Any]


@dataclass(frozen=True)
class ExerciseKey:
    name: str
    points: int
    hints: list[str]
    right: str
    parts: list[str]
    facts: str  # the source of a function, for exercises with many right answers
    fact_labels: dict[str, str]
    tolerance: float
    planted: str  # the fingerprint of a bug hunt's code as it is handed out
    cases: list[CaseKey]
    mistakes: list[MistakeKey]
    reference: str = ""  # only in a class's secret key, to stand in for a wrong answer


@dataclass(frozen=True)
class Key:
    lesson: str
    title: str
    minutes: int
    core: bool
    exercises: list[ExerciseKey]

    def exercise(self, name: str) -> ExerciseKey:
        for exercise in self.exercises:
            if exercise.name == name:
                return exercise
        names = ", ".join(exercise.name for exercise in self.exercises)
        raise Problem(f"This lesson has no exercise {name!r}. Its exercises are: {names}.")

    def dumps(self) -> str:
        return json.dumps({"format": FORMAT} | asdict(self), separators=(",", ":")) + "\n"


def load_key(path: Path) -> Key:
    try:
        fields = json.loads(path.read_bytes())
        if fields.pop("format") != FORMAT:
            raise Problem(f"{path} was written by a newer Heldout. Upgrade Heldout to use it.")
        return Key(**fields | {"exercises": [_exercise(exercise) for exercise in fields["exercises"]]})
    except (OSError, ValueError, KeyError, TypeError) as error:
        raise Problem(f"The key {path} is missing or damaged ({error}).") from None


def fingerprint(source: str) -> str:
    return hashlib.sha256("".join(source.split()).encode()).hexdigest()[:16]


def _exercise(fields: dict[str, Any]) -> ExerciseKey:
    cases = [CaseKey(**case | {"probes": [ProbeKey(**p) for p in case["probes"]]}) for case in fields["cases"]]
    fields.update(cases=cases, mistakes=[MistakeKey(**mistake) for mistake in fields["mistakes"]])
    return ExerciseKey(**fields)
