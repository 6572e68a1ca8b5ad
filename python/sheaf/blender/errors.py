"""How the commands refuse a file."""


class BadScene(Exception):
    """The file cannot be rendered as it is. The text names the cause, by the user's own names."""
