"""A late policy, as an nbgrader plug-in. A class's `nbgrader_config.py` names it, so it must not move."""

import math

from nbgrader.plugins import LateSubmissionPlugin
from traitlets import Float


class PerDay(LateSubmissionPlugin):
    percent = Float(10, min=0, help="The share of the score lost for each day begun.").tag(config=True)
    grace_minutes = Float(0, min=0, help="Lateness that costs nothing.").tag(config=True)

    def late_submission_penalty(self, student_id: str, score: float, total_seconds_late: float) -> float:
        days = math.ceil(max(0, total_seconds_late - 60 * self.grace_minutes) / 86_400)
        return score * min(1, days * self.percent / 100)
