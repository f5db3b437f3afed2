"""What a worker does for a cohort. Every task may safely run twice."""

import tempfile
from collections.abc import Mapping
from functools import lru_cache
from pathlib import Path

from varsleuth.annotate.build import detect_build
from varsleuth.api.cohort_plan import Job, Setup, edition_of
from varsleuth.api.export import export
from varsleuth.api.prepare import prepare, screen_for
from varsleuth.api.rank import rank_prepared, write_result
from varsleuth.cohort.folder import fingerprint_files, is_finished, move_in
from varsleuth.cohort.joint import SplitVcf, split_vcf
from varsleuth.errors import DataError, VarSleuthError
from varsleuth.inputs.vcf.batch import Groups
from varsleuth.inputs.vcf.reader import Vcf
from varsleuth.reference.pack import EMBEDDED, Data

_split_vcf = lru_cache(maxsize=4)(SplitVcf)


def split_joint(setup: Setup, path: Path, groups: Groups) -> Path:
    """Read a VCF for all the families in it, and return the folder that has their calls."""
    data, vcf, folder = _data(setup.packs, setup.edition), Vcf(path), _stage(setup)
    build = detect_build(vcf, data, setup.build, setup.fasta)
    split_vcf(vcf, groups, screen_for(data, build), folder)
    return folder


def rank_case(setup: Setup, job: Job, splits: Mapping[Path, Path], folder: Path) -> None:
    """Rank a case as `rank` does, and move its result into `folder`."""
    if is_finished(folder, job.fingerprint):
        return
    data, entry = _data(setup.packs, setup.edition), job.entry
    vcfs = [_split_vcf(path, splits[path]) if path in splits else Vcf(path) for path in entry.vcfs]
    prepared = prepare(vcfs, job.family, data, setup.build, setup.fasta)
    prepared = prepared.given(job.notes, case=entry.case, ped=entry.ped, disease=entry.disease)
    result = rank_prepared(prepared, job.case, setup.choices)
    stage = _stage(setup)
    write_result(result, stage, data)
    export(result, stage, setup.exports, data)
    fingerprint_files(stage, job.fingerprint)
    move_in(stage, folder)


@lru_cache(maxsize=1)
def _data(packs: tuple[Path, ...], edition: str) -> Data:
    data = Data(EMBEDDED, *packs)
    if edition_of(data) != edition:
        raise DataError(
            "A worker has other data, or another release of VarSleuth, than the run began with. "
            "Give every machine the same of both, at the same path, and run again."
        )
    return data


def _stage(setup: Setup) -> Path:
    if not setup.work.is_dir():
        raise VarSleuthError(
            f"A worker cannot see {setup.work.parent}. Put the inputs, the data and the results "
            "on a file system that all machines share."
        )
    return Path(tempfile.mkdtemp(dir=setup.work))
