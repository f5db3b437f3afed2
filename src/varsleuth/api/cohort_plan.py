"""From a manifest's entries to jobs, each with a fingerprint of all that decides its result."""

import hashlib
import json
from collections.abc import Hashable, Iterator, Sequence
from dataclasses import asdict, dataclass
from functools import lru_cache
from pathlib import Path

from varsleuth import __version__
from varsleuth.api.choices import Choices
from varsleuth.api.rank import family_of
from varsleuth.cohort.manifest import Entry
from varsleuth.errors import InputError
from varsleuth.genome import Build
from varsleuth.inheritance.family import Family
from varsleuth.inputs.case import Case, read_case
from varsleuth.inputs.pedigree import Person, read_pedigree
from varsleuth.inputs.problems import Problems
from varsleuth.inputs.vcf.reader import Vcf
from varsleuth.reference.pack import Data

_FILES_KEPT = 64


@dataclass(frozen=True)
class Setup:
    """What all jobs of a run share. `packs` lie over the embedded data, and give `edition`."""

    packs: tuple[Path, ...]
    edition: str
    choices: Choices
    build: Build | None
    fasta: Path | None
    exports: tuple[str, ...]
    work: Path


@dataclass(frozen=True)
class Job:
    """A case whose inputs have been checked. `notes` are those on its family."""

    entry: Entry
    case: Case
    family: Family
    notes: tuple[str, ...]
    #: The family's samples in each of its files.
    samples: dict[Path, tuple[str, ...]]
    #: What a related case would share with this one.
    ties: tuple[Hashable, ...]
    fingerprint: str


def edition_of(data: Data) -> str:
    """Return a digest of the release of VarSleuth and of every source."""
    return _digest(__version__, {label: s.manifest.digest for label, s in data.sources.items()})


class Planner:
    """Checks cases one after another, reading once a header or a pedigree that they share."""

    def __init__(self, setup: Setup, data: Data) -> None:
        self._data = data
        self._vcf = lru_cache(_FILES_KEPT)(Vcf)
        self._pedigree = lru_cache(_FILES_KEPT)(read_pedigree)
        choices = setup.choices
        lists = [chosen.path for chosen in (choices.panel, choices.highlight) if chosen]
        weights = [choices.settings.weights] if choices.settings.weights else []
        self._shared = _digest(
            *(setup.edition, choices.as_dict(), setup.build, setup.exports),
            [_stamp(path) for path in (*lists, *weights, *filter(None, [setup.fasta]))],
        )

    def job(self, entry: Entry) -> Job:
        """Return a case's job, or report every problem with its inputs at once."""
        if entry.problem:
            raise InputError(entry.problem)
        problems, vcfs = Problems(), []
        with problems.gather():
            case = self._case(entry)
        for path in entry.vcfs:
            with problems.gather():
                vcfs.append(self._vcf(path))
        with problems.gather():
            listed = self._pedigree(entry.ped) if entry.ped else []
        problems.refuse()
        sample, people = _patient(entry, case, vcfs, listed or case.people)
        family, notes = family_of(vcfs, people, case, sample)
        samples = {v.path: tuple(s for s in family.samples if s in v.header.samples) for v in vcfs}
        inputs = entry.id, entry.case, entry.ped, entry.disease, list(map(_stamp, entry.vcfs))
        fingerprint = _digest(self._shared, inputs, asdict(case), asdict(family), notes)
        ties = tuple(_ties(entry, family, samples, people))
        return Job(entry, case, family, tuple(notes), samples, ties, fingerprint)

    def _case(self, entry: Entry) -> Case:
        if not (entry.hpo or entry.case or entry.disease):
            raise InputError("It has no phenotype. Give it one in the column hpo, or case.")
        names = ("hpo", "excluded", "case", "disease", "sex")
        return read_case(self._data, **{name: getattr(entry, name) for name in names})


def _patient(
    entry: Entry, case: Case, vcfs: Sequence[Vcf], people: Sequence[Person]
) -> tuple[str | None, Sequence[Person]]:
    """Return the sample and the pedigree. Where no sample is named, the id may name either."""
    own = [person for person in people if person.family == (entry.family or entry.id)]
    if own and entry.family:
        people = own
    if entry.sample or any(case.subject in vcf.header.samples for vcf in vcfs):
        return entry.sample, people
    healthy = any(person.id == entry.id and person.affected is False for person in people)
    if not healthy and any(entry.id in vcf.header.samples for vcf in vcfs):
        return entry.id, people
    return None, own or people


def _ties(
    entry: Entry, family: Family, samples: dict[Path, tuple[str, ...]], people: Sequence[Person]
) -> Iterator[Hashable]:
    """A name ties cases only within one file, since many labs call every patient the same."""
    if entry.family:
        yield entry.family
    for path, names in samples.items():
        yield from (("sample", path.resolve(), name) for name in names)
    if pedigree := entry.ped or entry.case:
        patient = family.proband.casefold()
        rows = [person for person in people if person.id.casefold() == patient]
        yield from (("family", pedigree.resolve(), person.family) for person in rows)


def _stamp(path: Path) -> tuple[str, int, int]:
    """Stand for a file's content, which may be too large to read again."""
    status = path.stat()
    return str(path.absolute()), status.st_size, status.st_mtime_ns


def _digest(*values: object) -> str:
    return hashlib.sha256(json.dumps(values, sort_keys=True, default=str).encode()).hexdigest()
