"""From alleles to what each does to each gene, and how damaging that is."""

from pathlib import Path

import polars as pl

from varsleuth.annotate.consequence import annotate
from varsleuth.annotate.evidence import gather
from varsleuth.annotate.normalise import normalise
from varsleuth.annotate.residues import known_residues
from varsleuth.genome import Build
from varsleuth.inputs.vcf.header import Header
from varsleuth.pathogenicity.predict import predict
from varsleuth.reference.pack import Data


def assess_alleles(
    alleles: pl.DataFrame,
    header: Header,
    data: Data,
    build: Build,
    fasta: Path | None,
    events: pl.DataFrame | None = None,
) -> pl.DataFrame:
    """Return a row for each allele and gene, with its consequence, evidence and pathogenicity.

    Look-ups use the normalised allele, but the rows keep the place that the input gave it.
    `events` is `alleles` with the parts of one change joined, for finding their consequence.
    """
    small = normalise(alleles.filter(kind="small"), data, build, fasta)
    changes = small if events is None else events.filter(kind="small")
    outcomes = annotate(changes, data, build, fasta, header)
    evidence = gather(small, data, build, header, outcomes=outcomes, fasta=fasta, skip_common=True)
    outcomes = known_residues(outcomes, small, data, build)
    assessed = predict(outcomes.join(evidence, on="allele_id"), data, build)
    if len(small) < len(alleles):
        assessed = pl.concat(
            [assessed, assess_structural(alleles, data, build)], how="diagonal_relaxed"
        )
    return assessed.join(alleles.drop("info"), on="allele_id")


def assess_structural(alleles: pl.DataFrame, data: Data, build: Build) -> pl.DataFrame:
    """Return a row for each structural allele and each gene that it hits."""
    from varsleuth.annotate.structural import annotate_structural
    from varsleuth.pathogenicity.structural import predict_structural

    return predict_structural(annotate_structural(alleles, data, build), data)
