"""The sites at which a source has evidence enough to make a non-coding variant a candidate.

They are stored as the array `notable`: sorted numbers of `dna.sites`.
"""

from collections.abc import Sequence

import numpy as np
import polars as pl

from varsleuth.reference.clinvar import CLASSES
from varsleuth.reference.dna import sites
from varsleuth.reference.pack import SourceWriter
from varsleuth.reference.ragged import Ints

#: SpliceAI's own high-recall cut, CADD's top 1%, and what ClinVar's submitters mostly call harmful.
THRESHOLDS = {
    "score_spliceai": 0.2,
    "score_cadd": 20.0,
    "clinvar": CLASSES.index("likely_pathogenic"),
    "clinvar_pathogenic_share": 0.5,
}


def notable_sites(alleles: pl.DataFrame) -> Ints:
    """Return the sites of the alleles that reach a threshold."""
    reached = [pl.col(c) >= cut for c, cut in THRESHOLDS.items() if c in alleles]
    kept = alleles.filter(pl.any_horizontal(False, *reached)).select("contig", "pos").unique()
    return sites(kept["contig"].to_numpy(), kept["pos"].to_numpy())


def write_notable(writer: SourceWriter, parts: Sequence[Ints]) -> None:
    """Store the results of `notable_sites`."""
    if sum(map(len, parts)):
        notable = np.concatenate(parts)
        notable.sort()
        writer.array("notable", notable)
