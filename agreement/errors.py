class DataError(ValueError):
    """The answers cannot be read in the way that was asked. The message is written for the user."""
