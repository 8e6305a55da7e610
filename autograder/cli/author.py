"""The author's commands."""

import click

COMMANDS: list[click.Command] = []
