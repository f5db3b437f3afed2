"""Learning from a patient's own calls what their false ones look like.

False calls are rare among all coding calls, but gather among those that look rare and damaging.
Where the weakest reads are commoner among those suspects than among the rest, the ratio says how
far such reads are to be doubted. It adapts to any caller, and is nothing in a clean call set.
"""

import numpy as np
import polars as pl
from numpy.typing import NDArray

_SUSPECTS, _FEWEST_CALLS = 150, 2000
_RARE = 1e-4
#: Calls are grouped by the lowest percentile that any of their measures falls under.
_PERCENTILES = (0.01, 0.03, 0.07, 0.15)
#: The suspects' shares are drawn towards those of all calls, as by this many more suspects.
_PSEUDO_SUSPECTS = 20


def with_noise(alleles: pl.DataFrame, own: pl.DataFrame) -> pl.DataFrame:
    """Lower each assessed allele's `quality` to what its likeness to false calls implies."""
    coding = alleles["cds_pos"].is_not_null().to_numpy()
    if coding.sum() < _FEWEST_CALLS:
        return alleles
    calls = alleles.select("allele_id", "qual").join(own, on="allele_id", maintain_order="left")
    small = (alleles["kind"] == "small").to_numpy()
    group = np.where(small, _weakness(calls, coding & small), 0)
    effect = pl.when(pl.col("frequency").fill_null(0) < _RARE).then("effect")
    is_suspect = (effect.rank("min", descending=True) <= _SUSPECTS).fill_null(False)
    suspect = alleles.select(is_suspect).to_series().to_numpy()
    usual, suspects = (np.bincount(group, x, len(_PERCENTILES) + 1) for x in (coding, suspect))
    usual = (usual + 1) / usual.sum()
    ratio = np.log(usual / (suspects + _PSEUDO_SUSPECTS * usual))
    noise = np.minimum.accumulate(ratio - ratio[0]).astype(np.float32)
    return alleles.with_columns(quality=np.minimum(alleles["quality"].to_numpy(), noise[group]))


def _weakness(calls: pl.DataFrame, coding: NDArray[np.bool_]) -> NDArray[np.int64]:
    """Count the percentiles, among coding calls of its zygosity, above a call's worst measure."""
    measures = calls.select(pl.col("qual") / pl.col("depth"), "fraction", "alt_depth")
    heterozygous = (calls["copies"] < calls["ploidy"]).to_numpy()
    weakness = np.zeros(len(calls), np.int64)
    for measure in measures.cast(pl.Float32).to_numpy().T:
        for alike in (heterozygous & np.isfinite(measure), ~heterozygous & np.isfinite(measure)):
            if (alike & coding).any():
                edges = np.quantile(measure[alike & coding], _PERCENTILES)
                under = len(edges) - edges.searchsorted(measure[alike], "right")
                weakness[alike] = np.maximum(weakness[alike], under)
    return weakness
