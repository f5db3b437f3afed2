"""Reading a family from one VCF or several."""

from collections.abc import Sequence
from dataclasses import replace

import polars as pl

from varsleuth.inheritance.family import Family
from varsleuth.inheritance.sites import SMALL
from varsleuth.inputs.vcf.calls import join_calls, merge_duplicates
from varsleuth.inputs.vcf.reader import Vcf
from varsleuth.inputs.vcf.schema import GENOTYPES, Calls, Screen

#: A file that lists only variants cannot tell a reference call from a gap in coverage. An absent
#: allele is taken for a reference call of this quality, too low to confirm a de novo allele.
ABSENT_QUALITY = 13.0


def read_family(vcfs: Sequence[Vcf], family: Family, screen: Screen | None = None) -> Calls:
    """Read a family's calls. The files that hold the patient give the alleles and the counts.

    The patient may be in several, such as one of small and one of structural variants. Any other
    file only adds its samples' genotypes at those alleles.
    """
    held = [(vcf, [s for s in family.samples if s in vcf.header.samples]) for vcf in vcfs]
    calls = _joined([vcf.read(names, screen) for vcf, names in held if family.proband in names])
    added = [
        _genotypes_at(calls.alleles, vcf.read(names, screen), names)
        for vcf, names in held
        if names and family.proband not in names
    ]
    if not added:
        return calls
    # Where files disagree of a sample, the one that saw the allele stands.
    genotypes = pl.concat([calls.genotypes, *added]).sort(
        "copies", descending=True, nulls_last=True, maintain_order=True
    )
    return replace(
        calls,
        genotypes=genotypes.unique(["allele_id", "sample"], keep="first", maintain_order=True),
    )


def _joined(files: list[Calls]) -> Calls:
    if len(files) == 1:
        return files[0]
    shifted, first_id = [], 0
    for calls in files:
        moved = pl.col("allele_id") + first_id
        alleles = calls.alleles.with_columns(moved)
        genotypes = calls.genotypes.with_columns(moved)
        shifted.append(replace(calls, alleles=alleles, genotypes=genotypes))
        first_id += calls.counts["alleles"]
    return merge_duplicates(join_calls(shifted))


def _genotypes_at(alleles: pl.DataFrame, other: Calls, samples: list[str]) -> pl.DataFrame:
    """Return the genotypes that another file gives, or implies, at `alleles`."""
    identity = ["key", "end"]
    matched = alleles.select(*identity, wanted="allele_id").join(
        other.alleles.select(*identity, "allele_id"), on=identity
    )
    given = other.genotypes.join(matched, on="allele_id").with_columns(allele_id="wanted")
    # Breakpoints differ between files, so only a small allele's absence says anything.
    covered = other.alleles.filter(SMALL)["contig"].unique()
    uncalled = other.set_aside.filter(reason="no_call")["key"]
    absent = alleles.filter(
        SMALL,
        pl.col("contig").is_in(covered.implode()),
        ~pl.col("key").is_in(pl.concat([matched["key"], uncalled]).implode()),
    )
    implied = absent.select(
        "allele_id", genotype=pl.lit("."), copies=0, ploidy=2, partial=False, gq=ABSENT_QUALITY
    ).join(pl.DataFrame({"sample": samples}), how="cross")
    rows = pl.concat([given.select(*GENOTYPES), implied], how="diagonal_relaxed")
    return rows.cast(GENOTYPES)
