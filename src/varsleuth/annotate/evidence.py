"""Everything that installed sources and the VCF's own annotations say of each allele."""

from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
import polars as pl
from numpy.typing import NDArray

from varsleuth.annotate.frequency import COMMON, frequencies
from varsleuth.genome import Build, allele_keys
from varsleuth.reference import dna
from varsleuth.reference.alignment import left_align
from varsleuth.reference.alleles import IN_PLACE, KIND, AlleleSource
from varsleuth.reference.clinvar import ALTERING, CLASSES
from varsleuth.reference.fields import CALL_LETTERS, merged
from varsleuth.reference.pack import Data, Source

if TYPE_CHECKING:
    from varsleuth.inputs.vcf.header import Header
    from varsleuth.inputs.vcf.schema import Screen

#: The columns that `gather` always returns, after `allele_id`.
EVIDENCE: dict[str, pl.DataType] = {
    "frequency": pl.Float32(),
    "frequency_source": pl.String(),
    "homozygotes": pl.UInt32(),
    "artefact": pl.Boolean(),
    "clinvar": pl.String(),
    "clinvar_stars": pl.UInt8(),
    "clinvar_id": pl.UInt32(),
    "clinvar_pathogenic_share": pl.Float32(),
}
_SITE = ("contig", "pos", "ref", "alt")


def allele_sources(data: Data, build: Build) -> list[AlleleSource]:
    """Return the installed sources that are keyed by allele."""
    return [AlleleSource(source) for source in data.of_kind(KIND, build)]


def gather(
    alleles: pl.DataFrame,
    data: Data,
    build: Build,
    header: "Header | None" = None,
    *,
    outcomes: pl.DataFrame | None = None,
    fasta: Path | None = None,
    skip_common: bool = False,
) -> pl.DataFrame:
    """Return `allele_id` and `EVIDENCE` for each allele, in order, and any `score_*` and `call_*`.

    `frequency` is 0 where a source that covers the allele's region and kind lacks it. Some sources
    cover only alleles that alter a protein, which are known from `outcomes`. Sources read in place
    take milliseconds an allele: `skip_common` spares them the common ones.
    """
    sites = left_align(alleles.select(*_SITE, altering=_altering(outcomes)), data, build, fasta)
    sites = sites.with_columns(allele_keys(sites))
    keys = sites["key"].to_numpy()
    installed = [(source, source.look_up(keys)) for source in data.view(allele_sources, build)]
    annotated = []
    if header is not None and "info" in alleles:
        from varsleuth.annotate.annotations import read_annotations

        annotated = read_annotations(alleles, header)
    frequency = frequencies(
        sites,
        [(source, found) for source, found in installed if "frequency" in found],
        [found for found in annotated if "frequency" in found],
    )
    wanted = frequency["frequency"].fill_null(0) < (COMMON if skip_common else np.inf)
    linked = [_in_place(source, sites, wanted, build) for source in data.of_kind(IN_PLACE, build)]
    values = _merge([*(found for _, found in installed), *annotated, *linked])
    return _typed(alleles.select("allele_id", *frequency, *values))


def evidence_screen(data: Data, build: Build) -> "Screen | None":
    """Return a screen for the records at which a source has evidence, or None if none has any."""
    installed = [*data.of_kind(KIND, build), *data.of_kind(IN_PLACE, build)]
    lists = [source.array("notable") for source in installed if "notable" in source]

    def screen(contig: NDArray[Any], start: NDArray[Any], end: NDArray[Any]) -> NDArray[np.bool_]:
        first, last = dna.sites(contig, start), dna.sites(contig, end)
        nexts = [listed.take(listed.searchsorted(first), mode="clip") for listed in lists]
        return np.asarray(np.any([(first <= site) & (site <= last) for site in nexts], axis=0))

    return screen if lists else None


def _in_place(source: Source, sites: pl.DataFrame, wanted: pl.Series, build: Build) -> pl.DataFrame:
    from varsleuth.reference.in_place import look_up

    found = look_up(source, sites.filter(wanted), build)
    return sites.select("key").join(found, "key", "left", maintain_order="left")


def _altering(outcomes: pl.DataFrame | None) -> pl.Expr:
    """Whether an allele is likelier than not to alter some protein."""
    if outcomes is None:
        return pl.lit(False)
    altering = outcomes.filter(pl.col("consequence").is_in(ALTERING))
    chances = altering.group_by("allele_id", "gene_id").agg(pl.sum("outcome_p"))
    return pl.col("allele_id").is_in(
        chances.filter(pl.col("outcome_p") >= 0.5)["allele_id"].implode()
    )


def _merge(frames: list[pl.DataFrame]) -> list[pl.Series]:
    """Return one column for each kind of evidence but frequency."""
    columns: dict[str, list[pl.Expr]] = {}
    for column in (column for frame in frames for column in frame):
        name = column.name
        if name.startswith(("score_", "call_")) or (name in EVIDENCE and name != "frequency"):
            columns.setdefault(name, []).append(pl.lit(column))
    return pl.select(merged(name, values) for name, values in columns.items()).get_columns()


def _typed(table: pl.DataFrame) -> pl.DataFrame:
    words = {"clinvar": CLASSES, **CALL_LETTERS}

    def typed(name: str) -> pl.Expr:
        if name not in table:
            return pl.lit(None, EVIDENCE[name]).alias(name)
        if name in words:
            return pl.lit(pl.Series(name, list(words[name]))).gather(pl.col(name).cast(pl.UInt32))
        return pl.col(name).cast(EVIDENCE.get(name, pl.Float32), strict=False)

    predictors = sorted(set(table.columns) - {"allele_id", *EVIDENCE})
    return table.select("allele_id", *map(typed, [*EVIDENCE, *predictors]))
