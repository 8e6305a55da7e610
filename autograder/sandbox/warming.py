"""A rehearsal on made-up data, so that no fork repeats the libraries' lazy imports and first-call caches."""

from autograder.sandbox.shell import Shell


def warm(shell: Shell) -> None:
    shell.execute("%matplotlib inline\n%time 1\n1", "rehearsal")
