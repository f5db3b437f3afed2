"""Reading a family from one VCF or several."""

from collections.abc import Sequence
from dataclasses import replace

import polars as pl

from varsleuth.inheritance.family import Family
from varsleuth.inheritance.sites import SMALL
from varsleuth.inputs.vcf.calls import merge_duplicates
from varsleuth.inputs.vcf.reader import Vcf
from varsleuth.inputs.vcf.schema import GENOTYPES, Calls, Screen

#: A file that lists only variants cannot tell a reference call from a gap in coverage. An absent
#: allele is taken for a reference call of too low a quality to confirm a de novo allele, and of a
#: lower one still where the patient has under half their usual depth.
ABSENT_QUALITY, THIN_QUALITY = 13.0, 5.0


def read_family(vcfs: Sequence[Vcf], family: Family, screen: Screen | None = None) -> Calls:
    """Read a family's calls. The files that hold the patient give the alleles and the counts.

    The patient may be in several, such as one of small and one of structural variants. Any other
    file only adds its samples' genotypes at those alleles.
    """
    held = [(vcf, [s for s in family.samples if s in vcf.header.samples]) for vcf in vcfs]
    calls = _joined([vcf.read(names, screen) for vcf, names in held if family.proband in names])
    added = [
        _genotypes_at(calls, family.proband, vcf, names, screen)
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
    alleles, genotypes, first_id = [], [], 0
    for calls in files:
        alleles.append(calls.alleles.with_columns(pl.col("allele_id") + first_id))
        genotypes.append(calls.genotypes.with_columns(pl.col("allele_id") + first_id))
        first_id += calls.counts["alleles"]
    set_aside = pl.concat(calls.set_aside for calls in files)
    counts = {name: sum(calls.counts[name] for calls in files) for name in files[0].counts}
    notes = tuple(note for calls in files for note in calls.notes)
    joined = Calls(pl.concat(alleles), pl.concat(genotypes), set_aside, counts, notes)
    return merge_duplicates(joined)


def _genotypes_at(
    calls: Calls, patient: str, vcf: Vcf, samples: list[str], screen: Screen | None
) -> pl.DataFrame:
    """Return the genotypes that another file gives, or implies, at the patient's alleles."""
    alleles, depth = calls.alleles, pl.col("depth")
    thin = calls.genotypes.filter(sample=patient).filter(depth < depth.median() / 2)["allele_id"]
    other = vcf.read(samples, screen)
    identity = ["key", "end"]
    matched = alleles.select(*identity, wanted="allele_id").join(
        other.alleles.select(*identity, "allele_id"), on=identity
    )
    given = other.genotypes.join(matched, on="allele_id").with_columns(allele_id="wanted")
    # Breakpoints differ between files, so only a small allele's absence says anything.
    uncalled = other.set_aside.filter(reason="no_call")["key"]
    listed = pl.concat([matched["key"], uncalled]).implode()
    absent = alleles.filter(SMALL, ~pl.col("key").is_in(listed)).select(
        "allele_id", "contig", "pos"
    )
    sites = absent.join(pl.DataFrame({"sample": samples}), how="cross")
    covered = other.alleles.filter(SMALL)["contig"].unique().implode()
    implied = sites.filter(pl.col("contig").is_in(covered)).with_columns(
        genotype=pl.lit("."),
        gq=pl.when(pl.col("allele_id").is_in(thin.implode()))
        .then(THIN_QUALITY)
        .otherwise(ABSENT_QUALITY),
    )
    if other.counts["reference_rows"] or (other.set_aside["reason"] == "not_carried").any():
        stated = sites.join(vcf.reference_calls(samples, absent), on=["contig", "pos", "sample"])
        stated = stated.with_columns(genotype=pl.lit("0/0"))
        implied = pl.concat([stated, implied], how="diagonal_relaxed")
    reference = implied.with_columns(copies=0, ploidy=2, partial=False)
    rows = pl.concat([given, reference], how="diagonal_relaxed")
    return rows.select(*GENOTYPES).cast(GENOTYPES)
