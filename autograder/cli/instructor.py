"""The instructor's commands."""

import click

COMMANDS: list[click.Command] = []
