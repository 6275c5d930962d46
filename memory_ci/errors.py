"""Errors that end a command with a message and one of the documented exit codes."""


class CommandError(Exception):
    """The command could not do its work. The message names the cause and, if any, the remedy."""

    exit_code = 4


class UsageError(CommandError):
    """The caller asked for something that cannot be done as asked."""

    exit_code = 2
