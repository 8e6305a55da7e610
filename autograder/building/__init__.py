"""From a lesson's folder to its notebooks and key. An author's `exercises.py` imports these names."""

from autograder.building.spec import Case, Exercise, Mistake, Probe, Redraw

__all__ = ["Case", "Exercise", "Mistake", "Probe", "Redraw"]
