"""The words by which people give sex and say yes or no."""

from collections.abc import Mapping
from typing import Literal, TypeVar

from varsleuth.errors import InputError
from varsleuth.inputs.text import quoted

Sex = Literal["male", "female"]

#: Ways to write that a value is not known.
UNKNOWN = (
    "",
    ".",
    "-",
    "?",
    "0",
    "0.0",
    "-9",
    "na",
    "n/a",
    "#n/a",
    "none",
    "null",
    "unknown",
    "missing",
)

_SEXES: dict[str, Sex | None] = {
    **dict.fromkeys((*UNKNOWN, "u", "o", "3", "other", "unknown_sex", "other_sex")),
    **dict.fromkeys(("male", "m", "1", "man", "boy", "xy"), "male"),
    **dict.fromkeys(("female", "f", "2", "woman", "girl", "xx"), "female"),
}
_ANSWERS: dict[str, bool | None] = {
    **dict.fromkeys(UNKNOWN),
    **dict.fromkeys(("yes", "y", "true", "1"), True),
    **dict.fromkeys(("no", "n", "false", "0"), False),
}
_PRESENCE = _ANSWERS | {
    **dict.fromkeys(("present", "observed"), True),
    **dict.fromkeys(("absent", "excluded", "not observed"), False),
}
_STATUSES: dict[str, bool | None] = {
    **dict.fromkeys(UNKNOWN),
    **dict.fromkeys(("affected", "2", "yes", "y", "true", "case"), True),
    **dict.fromkeys(("unaffected", "1", "no", "n", "false", "control", "healthy"), False),
}
_T = TypeVar("_T")


def parse_sex(text: str | None) -> Sex | None:
    """Return the sex that a word or PED code stands for, or None if it says unknown or other."""
    return _meaning(text, _SEXES, "a sex. Use male (1), female (2) or unknown (0)")


def phenopacket_sex(text: str) -> str:
    """Spell out a phenopacket's sex, whose numbers are the other way round from a PED file's."""
    return {"1": "female", "2": "male"}.get(text, text)


def parse_answer(text: str | None) -> bool | None:
    """Return yes or no as a Boolean, or None if it is not given."""
    return _meaning(text, _ANSWERS, "yes or no")


def parse_presence(text: str | None) -> bool | None:
    """Return whether a feature was observed, or None if that is not given."""
    return _meaning(text, _PRESENCE, "yes (present) or no (absent)")


def parse_affected(text: str | None) -> bool | None:
    """Return whether a person is affected, or None if that is unknown."""
    return _meaning(text, _STATUSES, "a status. Use affected (2), unaffected (1) or unknown (0)")


def _meaning(text: str | None, meanings: Mapping[str, _T], expected: str) -> _T:
    word = (text or "").strip().lower().removesuffix(".0")
    if word not in meanings:
        raise InputError(f"{quoted(text)} is not {expected}.")
    return meanings[word]
