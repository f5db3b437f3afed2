"""Phenotype terms from ids and names, as people type them."""

import re
from collections.abc import Iterable, Iterator
from difflib import SequenceMatcher

from varsleuth.errors import InputError
from varsleuth.inputs.limits import MAX_TERMS
from varsleuth.inputs.problems import Problems
from varsleuth.inputs.text import quoted
from varsleuth.reference.ontology import Ontology
from varsleuth.reference.pack import Data

TERM_ID = re.compile(
    r"(?:https?://[\w./]{1,60}/)?(?<![A-Za-z0-9])(HP|MP)O? ?[:_-]? ?([0-9]+)(?![A-Za-z0-9])", re.I
)

_ID_DIGITS = 7
_SOURCES = {"HP": "hpo", "MP": "mouse"}
_TITLES = {"HP": "HPO", "MP": "MP"}
_SEPARATOR = re.compile(r"[,;|\t]")
_PUNCTUATION = " \xa0\"'\u201c\u201d\u2018\u2019()[]{}:=.*/+\u2022\u2013-"
_COMMENT = re.compile(r"(^|\s)#.*")
_BULLET = re.compile(r"^\s*(?:[0-9]{1,3}[.)]|[-*\u2022])\s+")
_NEGATION = re.compile(
    r"\b(no|not|non|without|absent|excluded?|negative|false|denie[sd]|ruled out)\b", re.I
)
_FILLERS = ("and", "&", "yes", "present")
_MINUS = re.compile(r"(?:^|[\s,;])[-!~^](?:HP|MP)", re.I)
#: The most commas that a name holds, and how alike a text must be to pass for an id's own name.
_MOST_COMMAS, _ALIKE = 6, 0.7


class TermReader:
    """Turns text into current term ids, and gathers `notes` and `problems` as it goes."""

    def __init__(self, data: Data, problems: Problems) -> None:
        self._data, self._problems = data, problems
        self._hpo = data.view(Ontology)
        self._count = 0
        self.notes: list[str] = []

    def ontology(self, term: str) -> Ontology:
        """Return the ontology of an id, or stop and name the command that installs it."""
        source = _SOURCES[term[:2]]
        return self._hpo if source == "hpo" else self._data.view(Ontology, source)

    def describe(self, term: str) -> str:
        """Return an id with its label."""
        return f"{term} ({self.ontology(term).label(term)})"

    def read(self, text: str, place: str = "") -> list[str]:
        """Return the terms in lines of ids, names, or ids with their names."""
        terms = []
        for line in text.splitlines():
            terms += self._line(_BULLET.sub("", _COMMENT.sub("", line)), place)
        return terms

    def read_labelled(self, identifier: str, label: str, place: str) -> list[str]:
        """Return the term of a record's id. Its label counts if the id is absent or unknown."""
        found = TERM_ID.fullmatch(identifier)
        if not found:
            return self.read(identifier or label, place)
        self._spend(1)
        with self._problems.gather(place):
            return [self._by_id(found, label)]
        return []

    def is_title(self, line: str) -> bool:
        """Whether a line names no term, and does not say that those below it are absent."""
        self._spend(len(pieces := _SEPARATOR.split(line.rstrip(" \t,;"))))
        return not _NEGATION.search(line) and not any(map(self._hpo.by_name, [line, *pieces]))

    def _line(self, line: str, place: str) -> list[str]:
        ids = list(TERM_ID.finditer(line))
        self._spend(max(len(ids), len([cell for cell in _SEPARATOR.split(line) if cell.strip()])))
        terms: list[str | None] = [None] * len(ids)
        for index, found in enumerate(ids):
            with self._problems.gather(place):
                terms[index] = self._by_id(found)
        with self._problems.gather(place):
            if _MINUS.search(line):
                raise _negated(line)
        edges = [0, *(edge for found in ids for edge in found.span()), len(line)]
        named = []
        for index, (start, end) in enumerate(zip(edges[::2], edges[1::2], strict=True)):
            left, right = terms[max(index - 1, 0) : index], terms[index : index + 1]
            for name, found_terms, first, last in self._names(line[start:end]):
                owners = [*(left if first else []), *(right if last else [])]
                with self._problems.gather(place):
                    named += self._named(name, found_terms, left + right, owners)
        return [*filter(None, terms), *named]

    def _names(self, text: str) -> Iterator[tuple[str, list[str], bool, bool]]:
        """Yield each name, its terms, and whether it touches the text's start and its end.

        Names can hold commas, so as many pieces are joined as make one.
        """
        pieces = _SEPARATOR.split(text.strip("\t"))
        start = 0
        while start < len(pieces):
            end, found = start + 1, []
            if pieces[start].strip(_PUNCTUATION):
                for end in range(min(len(pieces), start + _MOST_COMMAS + 1), start, -1):
                    joined = pieces[start:end]
                    if joined[-1].strip() and (found := self._hpo.by_name(",".join(joined))):
                        break
                name = ",".join(pieces[start:end]).strip(_PUNCTUATION + ",")
                yield name, found, start == 0, end == len(pieces)
            start = end

    def _named(
        self, name: str, found: list[str], beside: list[str | None], owners: list[str | None]
    ) -> list[str]:
        """Return the term that a name adds: none if it labels one of the ids `beside` it.

        `owners` are the ids that no separator parts it from. None stands for a faulty id.
        """
        if None in owners or (beside and name.lower() in _FILLERS):
            return []
        if any(term and term in self.ontology(term).by_name(name) for term in beside):
            return []
        if found and not owners:
            return [self._only(name, found)]
        labels = {term: self.ontology(term).label(term).lower() for term in beside if term}
        if not found and labels and _negates(name, labels.values()):
            raise _negated(name)
        alike = [term for term, label in labels.items() if _alike(name.lower(), label)]
        owner = next(filter(None, [*alike, *owners]), None)
        if owner is None:
            raise self._unknown_name(name)
        if found and not any(self._related(owner, term) for term in found):
            raise InputError(
                f"{self.describe(owner)} is labelled {quoted(name)}, which is {found[0]}. Correct "
                "one of them, or put a comma between them if you mean both."
            )
        self.notes.append(f"{quoted(name)} was taken for a label of {self.describe(owner)}.")
        return []

    def _related(self, one: str, other: str) -> bool:
        return other in self.ontology(one).ancestors(one) or one in self._hpo.ancestors(other)

    def _by_id(self, found: re.Match[str], label: str = "") -> str:
        prefix, digits = found[1].upper(), found[2]
        term = f"{prefix}:{digits.zfill(_ID_DIGITS)}"
        ontology = self.ontology(term)
        if len(digits) != _ID_DIGITS and (digits.startswith("0") or len(digits) > _ID_DIGITS):
            guess = ontology.current(f"{prefix}:{digits.lstrip('0').zfill(_ID_DIGITS)}")
            raise InputError(
                f"{quoted(found[0])} does not have {_ID_DIGITS} digits."
                + self._suggestion([guess] if guess else [])
            )
        current = ontology.current(term)
        if current is None and len(named := ontology.by_name(label)) == 1:
            current = named[0]
        if current is None:
            raise InputError(
                f"{term} is not in {_TITLES[prefix]} release {ontology.version}."
                + self._suggestion(ontology.suggest(label) or _near_ids(term, ontology))
                + f" If the term is newer, run `varsleuth data fetch {_SOURCES[prefix]}`."
            )
        if current != term:
            state = "obsolete" if ontology.current(term) else f"not in release {ontology.version}"
            self.notes.append(f"{term} is {state}, and was replaced by {self.describe(current)}.")
        elif len(digits) < _ID_DIGITS:
            self.notes.append(f"{quoted(found[0])} was read as {self.describe(current)}.")
        return current

    def _only(self, name: str, found: list[str]) -> str:
        if len(found) > 1:
            choices = " and ".join(map(self.describe, found))
            raise InputError(
                f"{quoted(name)} is a synonym of {choices}. Give the id that you mean."
            )
        return found[0]

    def _unknown_name(self, name: str) -> InputError:
        if _NEGATION.match(name):
            return _negated(name)
        numbered = self._hpo.current(f"HP:{name.zfill(_ID_DIGITS)}")
        return InputError(
            f"{quoted(name)} is not an id, label or exact synonym in HPO release "
            f"{self._hpo.version}." + self._suggestion([numbered] if numbered else self._near(name))
        )

    def _near(self, name: str) -> list[str]:
        return [] if self._problems.overflowing else self._hpo.suggest(name)

    def _suggestion(self, terms: list[str]) -> str:
        return f" Did you mean {' or '.join(map(self.describe, terms))}?" if terms else ""

    def _spend(self, count: int) -> None:
        self._count += count
        if self._count > MAX_TERMS:
            raise InputError(f"There are over {MAX_TERMS:,} phenotype terms, which is the limit.")


def _negates(name: str, labels: Iterable[str]) -> bool:
    return bool(_NEGATION.search(name)) and not any(map(_NEGATION.search, labels))


def _alike(name: str, label: str) -> bool:
    return name in label or SequenceMatcher(None, name[: 2 * len(label)], label).ratio() >= _ALIKE


def _negated(text: str) -> InputError:
    return InputError(
        f"{quoted(text.strip())} seems to say that a feature is absent. Give absent features with "
        "--exclude-hpo, or in a table with the columns 'hpo' and 'observed'."
    )


def _near_ids(term: str, ontology: Ontology, limit: int = 3) -> list[str]:
    """Return the terms that two swapped digits, or else one wrong digit, would make `term` of."""
    places = range(len(term) - 1, len(term) - 1 - _ID_DIGITS, -1)
    swapped = [term[: at - 1] + term[at] + term[at - 1] + term[at + 1 :] for at in places]
    changed = [term[:at] + digit + term[at + 1 :] for at in places for digit in "0123456789"]
    return list(dict.fromkeys(filter(None, map(ontology.current, swapped + changed))))[:limit]
