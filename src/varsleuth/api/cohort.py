"""Ranking many cases."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from concurrent.futures import Executor, Future, as_completed
from dataclasses import replace
from pathlib import Path
from typing import Any

from varsleuth.api.choices import Choices, read_choices
from varsleuth.api.cohort_plan import Job, Planner, Setup, edition_of
from varsleuth.api.cohort_tasks import rank_case, split_joint
from varsleuth.api.export import parse_formats
from varsleuth.cohort.folder import RESERVED, Outcome, claimed, forget_summary, is_finished
from varsleuth.cohort.kinship import families_of
from varsleuth.cohort.manifest import Entry, read_manifest
from varsleuth.cohort.names import folder_names
from varsleuth.cohort.pools import cluster_pool, local_pool, uses_tls
from varsleuth.cohort.summary import Cohort, summarise_cohort
from varsleuth.errors import VarSleuthError
from varsleuth.files import StrPath
from varsleuth.genome import parse_build
from varsleuth.inputs.problems import Problems
from varsleuth.reference.pack import EMBEDDED, Data, open_data

#: Is told of each case as it ends, with the numbers of cases ended and in all.
Progress = Callable[[Outcome, int, int], None]

_LOST = "The scheduler gave it up, or went away. Run again to resume."


def rank_cohort(
    manifest: StrPath,
    out: StrPath,
    *,
    vcf: StrPath | None = None,
    jobs: int | None = None,
    scheduler: str | None = None,
    build: str | None = None,
    reference: StrPath | None = None,
    export: str | Sequence[str] = (),
    data: Data | None = None,
    progress: Progress | None = None,
    **ranking: Any,
) -> Cohort:
    """Rank each case of a manifest into a folder under `out`, unless its result is there already.

    Each argument is the option of `varsleuth cohort` of that name; `ranking` has those that it
    shares with `rank`, such as `model`. A case that fails is listed in the result's `failed`.
    """
    data, out = data or open_data(), Path(out).absolute()
    problems = _check_workers(jobs, scheduler)
    with problems.gather():
        entries, notes = read_manifest(Path(manifest), Path(vcf) if vcf else None)
    with problems.gather():
        choices = _from_anywhere(read_choices(data, **ranking))
    with problems.gather():
        stated = parse_build(build) if build else None
    with problems.gather():
        formats = parse_formats(export)
    if Path(manifest).resolve() in [(out / name).resolve() for name in RESERVED]:
        problems.append(f"The summary would overwrite {manifest}. Give --out another folder.")
    problems.refuse()
    packs = tuple(pack.absolute() for pack in data.packs if pack != EMBEDDED)
    fasta = Path(reference).absolute() if reference else None
    names = folder_names((entry.id for entry in entries), RESERVED)
    outcomes: dict[str, Outcome] = {}

    def end(case: str, error: str | None) -> None:
        outcomes[case] = Outcome(case, names[case], error)
        if progress:
            progress(outcomes[case], len(outcomes), len(entries))

    with claimed(out) as work:
        setup = Setup(packs, edition_of(data), choices, stated, fasta, formats, work)
        planned = list(_plan(entries, Planner(setup, data), end))
        folders = {case: out / name for case, name in names.items()}
        due = [job for job in planned if not is_finished(folders[job.entry.id], job.fingerprint)]
        waiting = {job.entry.id for job in due}
        outcomes |= {c: Outcome(c, names[c]) for c in names.keys() - outcomes.keys() - waiting}
        if due:
            with cluster_pool(scheduler) if scheduler else local_pool(jobs, len(due)) as pool:
                forget_summary(out)
                for case, error in _run(pool, setup, due, folders):
                    end(case, error)
        families = families_of({job.entry.id: job.ties for job in planned})
        cohort = summarise_cohort(out, [outcomes[case] for case in names], families)
    return replace(cohort, resumed=len(planned) - len(due), notes=tuple(notes))


def _check_workers(jobs: int | None, scheduler: str | None) -> Problems:
    problems = Problems()
    if jobs is not None and (jobs < 1 or scheduler):
        problems.append("--jobs counts local processes: give 1 or more, and no --scheduler.")
    if scheduler:
        with problems.gather():
            uses_tls(scheduler)
    return problems


def _from_anywhere(choices: Choices) -> Choices:
    """Make the one path that workers open absolute, since their working folder may differ."""
    weights = choices.settings.weights
    return replace(
        choices, settings=replace(choices.settings, weights=weights and weights.absolute())
    )


def _plan(
    entries: Sequence[Entry], planner: Planner, fail: Callable[[str, str], None]
) -> Iterator[Job]:
    for entry in entries:
        try:
            yield planner.job(entry)
        except Exception as error:
            fail(entry.id, _worded(error))


def _run(
    pool: Executor, setup: Setup, jobs: Sequence[Job], folders: Mapping[str, Path]
) -> Iterator[tuple[str, str | None]]:
    """Yield each case's id, and its error or None, as it ends."""
    joint = _joint_files(jobs)
    reads = {path: pool.submit(split_joint, setup, path, groups) for path, groups in joint.items()}
    running: dict[Future[None], str] = {}
    for job in sorted(jobs, key=lambda job: not reads.keys().isdisjoint(job.samples)):
        case = job.entry.id
        try:
            splits = {path: reads[path].result() for path in job.samples if path in reads}
        except Exception as error:
            yield case, _worded(error)
        else:
            running[pool.submit(rank_case, setup, job, splits, folders[case])] = case
    for future in as_completed(running):
        failure = VarSleuthError(_LOST) if future.cancelled() else future.exception()
        yield running[future], None if failure is None else _worded(failure)


def _joint_files(jobs: Sequence[Job]) -> dict[Path, list[tuple[str, ...]]]:
    """Return the files that several families need, each with their groups of samples."""
    groups: dict[Path, dict[tuple[str, ...], None]] = defaultdict(dict)
    for job in jobs:
        for path, samples in job.samples.items():
            if samples:
                groups[path][samples] = None
    return {path: list(own) for path, own in groups.items() if len(own) > 1}


def _worded(error: BaseException) -> str:
    expected = isinstance(error, VarSleuthError | OSError)
    return str(error) if expected else f"Unexpected {type(error).__name__}: {error}"
