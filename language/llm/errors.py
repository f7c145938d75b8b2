"""What can go wrong with a model. No message quotes the provider, whose errors may echo the prompt."""


class LLMError(Exception):
    """`code` goes into traces and metrics; the message says how to mend it."""

    provider_said = ""  # only for `doctor`, whose prompts hold nobody's words

    def __init__(self, message: str, code: str = "failed") -> None:
        super().__init__(message)
        self.code = code


class EndpointFailure(LLMError):
    """The fault is not this request's, so the next would fail too."""

    wait = 0.0


class Temporary(EndpointFailure):
    """Worth another try, after `wait` seconds if the provider named a time."""

    def __init__(self, message: str, code: str, wait: float = 0.0) -> None:
        super().__init__(message, code)
        self.wait = wait


class ContextOverflow(LLMError):
    def __init__(self) -> None:
        super().__init__("The request is longer than the model's window: lower CONTEXT_TOKENS.", "overflow")


class DeadlinePassed(EndpointFailure):
    def __init__(self) -> None:
        super().__init__(
            "The model did not finish in time: raise LLM_DEADLINE_SECONDS or use a faster one.", "deadline"
        )


class InvalidRequest(LLMError):
    """The messages are in an order that providers refuse. Nothing was sent."""

    def __init__(self, message: str) -> None:
        super().__init__(message, "invalid_request")


class UnsupportedParameter(LLMError):
    def __init__(self, name: str) -> None:
        super().__init__(f"The endpoint refuses the parameter {name}.", "refused")
        self.name = name
