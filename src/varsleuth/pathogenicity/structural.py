"""How harmful a structural variant is to a gene: by what it hits, and by dosage sensitivity."""

import polars as pl

from varsleuth.reference.genes import Genes
from varsleuth.reference.pack import Data
from varsleuth.reference.validity import dosage

#: For each hit: the chance that the copy is left with no function, and the `effect` in a gene of
#: no known sensitivity. They are set by judgement, so that lost exons match a frameshift. Healthy
#: genomes have many breakends that are not what they seem.
_HITS = {
    "whole_loss": (1.0, 3.0),
    "exon_loss": (1.0, 3.0),
    "frameshift": (1.0, 3.0),
    "donor_loss": (1.0, 2.5),
    "acceptor_loss": (1.0, 2.5),
    "in_frame_exon_loss": (0.6, 3.0),
    "inner_gain": (0.8, 2.0),
    "inverted": (0.8, 1.0),
    "coding_insertion": (0.8, 1.0),
    "in_frame_loss": (0.0, 1.0),
    "in_frame_gain": (0.4, 1.5),
    "broken": (0.5, 0.0),
    "promoter_loss": (0.4, 1.0),
    "whole_gain": (0.0, 0.0),
    "end_gain": (0.1, -1.0),
    "non_coding_exon": (0.0, -1.0),
    "untranslated": (0.0, -2.5),
    "intronic": (0.0, -5.0),
}
#: Healthy people have far fewer calls that lose or gain whole exons than small variants of a like
#: effect, which a ranker that learnt from small variants cannot know. With these log-odds, such a
#: call leads the false candidates about as often as one is the diagnosis: one time in eight.
_SCARCITY = 3.0
_SCARCE = (
    "whole_loss",
    "exon_loss",
    "in_frame_exon_loss",
    "frameshift",
    "inner_gain",
    "whole_gain",
)
_SILENT = ("non_coding_exon", "untranslated", "intronic")
#: Log-odds by ClinGen's score. 30 is a recessive gene, and 40 one unlikely to be sensitive.
_LOSS = {3: 2.5, 2: 1.5, 30: 1.5, 40: -1.0}
_GAIN = {3: 5.0, 2: 3.0, 1: 1.0, 40: -2.0}
#: Without such a score, a gene gains up to this much as its LOEUF falls from 1 to 0.
_CONSTRAINT = 2.0
#: One event is one cause, so each of its genes loses this much for each e-fold of their number.
_PER_GENE = 0.5


def predict_structural(hits: pl.DataFrame, data: Data) -> pl.DataFrame:
    """Add the columns of `predict`, and `scarcity`, to the rows of `annotate_structural`."""
    genes = data.view(Genes).table.select("gene_id", "loeuf")
    known = hits.select("allele_id", "gene_id", "hit")
    for table in (genes, data.view(dosage)):
        known = known.join(table, on="gene_id", how="left", maintain_order="left")
    hit = pl.col("hit")
    truncating, base = (
        hit.replace_strict(list(_HITS), values, return_dtype=pl.Float64)
        for values in zip(*_HITS.values(), strict=True)
    )
    constraint = _CONSTRAINT * (1 - pl.col("loeuf")).clip(0, 1).fill_null(0)
    loss = pl.col("haploinsufficiency").replace_strict(_LOSS, default=constraint)
    gain = pl.col("triplosensitivity").replace_strict(_GAIN, default=constraint)
    altering = ~hit.is_in(_SILENT)
    crowding = _PER_GENE * altering.sum().over("allele_id").clip(1).log()
    effect = base + pl.when(hit="whole_gain").then(gain).otherwise(truncating * loss) - crowding
    columns = known.select(
        consequence_p=1.0,
        p_truncating=truncating,
        p_missense=0.0,
        p_altering=altering,
        effect=effect,
        scarcity=_SCARCITY * hit.is_in(_SCARCE),
        pathogenicity=1 / (1 + (-effect).exp()),
    )
    return hits.hstack(columns.cast(pl.Float32))
