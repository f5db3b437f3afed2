"""An allele's population frequency, and whether its absence means that it is rare."""

from collections.abc import Sequence

import numpy as np
import polars as pl

from varsleuth.annotate.spellings import (
    ALT_LENGTH,
    INDEL,
    REF_LENGTH,
    SNV,
    shifted_left,
    single_changes,
)
from varsleuth.genome import X, allele_keys
from varsleuth.reference.alleles import AlleleSource
from varsleuth.reference.coverage import RARE

#: The name under which frequencies from the VCF's own annotations are shown.
FROM_VCF = "VCF"
#: Short reads find longer indels too seldom for their absence to say anything.
LONGEST_COVERED_INDEL = 50
#: A match that rests on an unseen repeat is believed only of an allele this common.
COMMON = 0.01

_GAIN = (ALT_LENGTH - REF_LENGTH).abs()
_SHORT_INDEL = INDEL & (_GAIN <= LONGEST_COVERED_INDEL)
#: The kinds of allele that a source can say it covers.
_KINDS = {
    "snv": SNV,
    "indel": _SHORT_INDEL,
    "altering_snv": SNV & pl.col("altering"),
    "frameshift": _SHORT_INDEL & (_GAIN % 3 != 0) & pl.col("altering"),
}
_TOO_MANY_ZEROS = 500
_FREQUENCY = pl.col("frequency")


def trusted_frequency(found: pl.DataFrame) -> pl.Series:
    """Return the frequencies of a look-up, less zeros and high ones that rest on a few alleles.

    The latter come from sites at which few people were sequenced, and from a small laboratory's
    database, which may hold the patient's own family.
    """
    few = pl.col("few_alleles").fill_null(0) > 0 if "few_alleles" in found else pl.lit(False)
    kept = pl.when((_FREQUENCY > 0) & ~(few & (_FREQUENCY > RARE))).then(_FREQUENCY)
    return found.select(kept).to_series()


def frequencies(
    sites: pl.DataFrame,
    installed: Sequence[tuple[AlleleSource, pl.DataFrame]],
    annotated: Sequence[pl.DataFrame],
) -> pl.DataFrame:
    """Return `frequency` and `frequency_source` for `sites`, from what each place says of them.

    `sites` has contig, pos, ref, alt, key, and whether the allele is `altering` a protein.
    """
    sources = [source for source, _ in installed]
    columns = [
        *((source.name, _from_source(sites, source, found)) for source, found in installed),
        *((FROM_VCF, _from_vcf(sites, found)) for found in annotated),
    ]
    best = _highest(columns, len(sites))
    unlisted = sites.with_row_index("row").filter(best["frequency"].fill_null(0) == 0, ~SNV)
    respelled = _respelled(unlisted.drop("key"), sources) if sources and len(unlisted) else None
    if respelled is None or respelled.is_empty():
        return best
    return best.with_columns(c.clone().scatter(respelled["row"], respelled[c.name]) for c in best)


def _highest(columns: Sequence[tuple[str, pl.Series]], length: int) -> pl.DataFrame:
    values = np.full((1 + len(columns), length), -1, np.float32)
    for row, (_, column) in enumerate(columns, 1):
        values[row] = column.fill_null(-1).to_numpy()
    names = pl.Series([None, *(name for name, _ in columns)], dtype=pl.String)
    best = pl.DataFrame({"frequency": values.max(0), "frequency_source": names[values.argmax(0)]})
    return best.with_columns(pl.when(_FREQUENCY >= 0).then(_FREQUENCY))


def _from_source(sites: pl.DataFrame, source: AlleleSource, found: pl.DataFrame) -> pl.Series:
    listed = trusted_frequency(found)
    if not (kinds := source.details.get("covers")):
        return listed
    covered = pl.any_horizontal(_KINDS[kind] for kind in kinds if kind in _KINDS)
    absent = pl.Series(source.covers(sites["key"].to_numpy())) & (
        found["frequency"].fill_null(0) == 0
    )
    return sites.select(pl.when(covered & absent).then(0.0).otherwise(listed)).to_series()


def _from_vcf(sites: pl.DataFrame, found: pl.DataFrame) -> pl.Series:
    """gnomAD covers the coding regions, on those chromosomes that the VCF was annotated for."""
    listed = pl.when(_FREQUENCY.is_between(0, 1, closed="right")).then(_FREQUENCY)
    annotated = listed.is_not_null().any().over("contig") & (pl.col("contig") <= X)
    covered = pl.col("searched") & pl.col("altering") & (SNV | _SHORT_INDEL) & annotated
    # Many zeros and nothing else are a column that an annotator filled in, and say nothing.
    zero = _FREQUENCY == 0
    stated_absent = zero & (listed.is_not_null().any() | (zero.sum() < _TOO_MANY_ZEROS))
    frequency = pl.coalesce(listed, pl.when(covered | stated_absent).then(0.0))
    return sites.hstack(found).select(frequency).to_series()


def _respelled(unlisted: pl.DataFrame, sources: Sequence[AlleleSource]) -> pl.DataFrame:
    """Return `row` and its frequency, for alleles that the sources list in another form.

    A substitution of several bases is at most as frequent as the rarest of its SNVs.
    """
    moved = shifted_left(unlisted).with_columns(moved=True)
    forms = pl.concat([moved, single_changes(unlisted)], how="diagonal")
    forms = forms.with_columns(allele_keys(forms))
    keys = forms["key"].to_numpy()
    columns = [(s.name, _from_source(forms, s, s.look_up(keys))) for s in sources]
    forms = forms.hstack(_highest(columns, len(forms)))
    nearest = forms.filter("moved", _FREQUENCY > 0).sort("shift").unique("row", keep="first")
    rarest = forms.filter(pl.col("moved").is_null()).sort(_FREQUENCY.fill_null(1e-9))
    believed = nearest.filter((pl.col("shift") == 1) | (_FREQUENCY >= COMMON))
    return pl.concat([believed, rarest.unique("row", keep="first").drop_nulls("frequency")])
