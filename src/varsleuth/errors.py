"""Errors that a user can mend. Each message names the cause and the fix."""


class VarSleuthError(Exception):
    """An expected failure, which the command line prints without a traceback."""


class InputError(VarSleuthError, ValueError):
    """One or more problems with what the user gave, reported together."""

    def __init__(self, *problems: str) -> None:
        super().__init__(*problems)
        self.problems = problems

    def __str__(self) -> str:
        if len(self.problems) == 1:
            return self.problems[0]
        listed = "".join(f"\n  - {problem}" for problem in self.problems)
        return f"{len(self.problems)} problems with the input:{listed}"


class DataError(VarSleuthError):
    """Reference data that is missing, damaged or could not be installed."""
