"""Comparing a run with an earlier one."""

from dataclasses import dataclass
from pathlib import Path

import polars as pl

from varsleuth.cohort.changes import changes_between
from varsleuth.cohort.folder import read_record
from varsleuth.cohort.reanalysis import FLAGS, flag_genes
from varsleuth.errors import InputError
from varsleuth.files import StrPath
from varsleuth.outputs.result import Result, read_result

_Run = Result | StrPath
_LISTED = 20


@dataclass(frozen=True)
class Reanalysis:
    """`flags` has a row for each case and gene to look at again, out of `compared` cases.

    `changes` lists what differs between the runs' data, inputs and options.
    """

    flags: pl.DataFrame
    compared: int
    changes: tuple[str, ...]
    notes: tuple[str, ...]


def reanalyse(earlier: _Run, later: _Run) -> Reanalysis:
    """List what is new or has risen. Each run is a result, its folder, or a cohort's folder."""
    before, after = _cases(earlier), _cases(later)
    if (None in before) != (None in after):
        raise InputError("One run is a cohort and the other a case. Give DIR/<id> for the cohort.")
    pairs = {case: (old, new) for case, new in after.items() if new and (old := before.get(case))}
    if not pairs:
        raise InputError("No case has a result in both runs. Cases are matched by their ids.")
    flags, notes = [], _unmatched(before, after)
    changes: dict[str, None] = {}
    for case, runs in pairs.items():
        old, new = (run if isinstance(run, Result) else read_result(run) for run in runs)
        first, second = old.summary["sample"], new.summary["sample"]
        if first != second:
            notes.append(
                f"The sample was {first}, and is now {second}. Check that it is one person."
            )
        flags.append(flag_genes(old, new).select(pl.lit(case or second).alias("id"), *FLAGS))
        changes |= {change.text: None for change in changes_between(old, new)}
    return Reanalysis(pl.concat(flags), len(pairs), tuple(changes), tuple(notes))


def _cases(run: _Run) -> dict[str | None, _Run | None]:
    """Return each case's result by its id, which is None for a lone case. A failed one has none."""
    if isinstance(run, Result) or Path(run, "result.json").is_file():
        return {None: run}
    return {o.id: None if o.error else Path(run, o.folder) for o in read_record(Path(run))}


def _unmatched(
    before: dict[str | None, _Run | None], after: dict[str | None, _Run | None]
) -> list[str]:
    groups = {
        "with no earlier result, so read their reports whole": [
            case for case, run in after.items() if run and not before.get(case)
        ],
        "which failed in the later run": [case for case, run in after.items() if not run],
        "which are not in the later run": [case for case in before if case not in after],
    }
    return [
        f"Not compared: {len(ids):,} of the cases, {why}: {', '.join(map(str, ids[:_LISTED]))}"
        + (" and more." if len(ids) > _LISTED else ".")
        for why, ids in groups.items()
        if ids
    ]
