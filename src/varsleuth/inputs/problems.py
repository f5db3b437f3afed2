"""Gathering what is wrong with the input, to report it all at once."""

from collections.abc import Iterator
from contextlib import contextmanager

from varsleuth.errors import InputError
from varsleuth.inputs.limits import MAX_PROBLEMS
from varsleuth.inputs.text import refuse


class Problems(list[str]):
    """Problems found so far."""

    @property
    def overflowing(self) -> bool:
        """Whether further problems will only be counted, so need no careful wording."""
        return len(self) >= MAX_PROBLEMS

    @contextmanager
    def gather(self, place: str = "") -> Iterator[None]:
        """Record an InputError of the block, after `place`, and carry on."""
        try:
            yield
        except InputError as error:
            self.extend(f"{place}: {text}" if place else text for text in error.problems)

    def refuse(self) -> None:
        """Raise them all, if there are any."""
        refuse(list(dict.fromkeys(self)))
