"""Marking a class: recover the answers, run them in the sandbox, judge outside it, and record the marks."""
