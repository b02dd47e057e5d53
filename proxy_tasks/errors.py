"""Mistakes that a user can mend. Their messages are shown as they are."""


class InputError(ValueError):
    """Something wrong with a file, a setting or a request."""


class AnswerError(InputError):
    """An answer that its question does not accept."""

    def __init__(self, field: str, problem: str) -> None:
        super().__init__(f"{field}: {problem}")
        self.field = field
        self.problem = problem
