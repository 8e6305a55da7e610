"""The learner's commands."""

import click

COMMANDS: list[click.Command] = []
