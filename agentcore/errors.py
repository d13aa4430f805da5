"""The two kinds of failure that are not a verdict."""


class InputError(Exception):
    """Something a person gave us cannot be used. Each problem says what, where and the fix."""

    def __init__(self, *problems: str) -> None:
        super().__init__("\n".join(problems))
        self.problems = list(problems)


class InfraError(Exception):
    """Our fault, the host's or the provider's. It never counts against an agent."""


class ProviderError(InfraError):
    """The model's provider is down, limiting us, or refusing our key."""
