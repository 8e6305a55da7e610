"""The one kind of error that users see."""


class Problem(Exception):
    """Something that the user can put right. The message names the cause, and is shown with no traceback."""
