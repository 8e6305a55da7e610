"""Checking, building and grading for the Heldout course."""
