class Refusal(Exception):
    """Raised before anything has changed. `code` becomes a TurkErrorCode, and `kind` the error's type."""

    def __init__(self, message: str, code: str = "InvalidParameterValue", kind: str = "RequestError") -> None:
        super().__init__(message)
        self.code, self.kind = f"AWS.MechanicalTurk.{code}", kind
