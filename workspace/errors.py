class InputError(Exception):
    """Something the user can put right. The message names the file, the cause and the cure."""


class JobInterruptedError(BaseException):
    """The running job was cancelled. Like KeyboardInterrupt, it passes through `except Exception`."""
