"""ACMG codes against ClinGen's expert panels: `python benchmarks/acmg.py SHARED PACK`.

PACK is the benchmark pack. ClinVar as of January 2022 is laid over it, and each variant's own
record is hidden. The mode of inheritance is that of the disease which the panel assessed.
"""

import argparse
import tempfile
from contextlib import suppress
from pathlib import Path

import polars as pl
from clinvar_pack import install_clinvar
from pathogenicity_sets import SITE

from varsleuth.acmg.assess import assess_alone
from varsleuth.acmg.rules import ALLELE_CODES
from varsleuth.annotate.consequence import annotate
from varsleuth.annotate.evidence import gather
from varsleuth.annotate.resolve import resolve_change
from varsleuth.errors import InputError
from varsleuth.genome import allele_keys, contig_code
from varsleuth.pathogenicity.predict import predict
from varsleuth.reference.clinvar import PATHOGENIC, RECORDS
from varsleuth.reference.genes import Genes
from varsleuth.reference.pack import EMBEDDED, Data

BUILD = "GRCh38"
_GROUPS = {
    **dict.fromkeys(PATHOGENIC, "pathogenic"),
    **dict.fromkeys(("benign", "likely_benign"), "benign"),
}


def allele_of(data: Data, *names: str | None) -> tuple[int, int, str, str] | tuple[None, ...]:
    """Return the allele of the first HGVS name that can be read."""
    for name in filter(None, names):
        with suppress(InputError):
            return resolve_change(name, data, BUILD).select(SITE).row(0)
    return (None,) * len(SITE)


def panel_verdicts(shared: Path, data: Data) -> pl.DataFrame:
    """Return the panels' records that stand, with their alleles where the HGVS gives one."""
    table = pl.read_parquet(shared / "data/variants/labels/clingen_erepo_grch38.parquet")
    table = table.filter(~pl.col("retracted")).with_row_index("allele_id")
    rows = [
        (contig_code(chrom), *allele) if allele[0] else allele_of(data, genomic, name)
        for chrom, *allele, genomic, name in table.select(
            "chrom", "pos", "ref", "alt", "hgvs_g38", "name"
        ).rows()
    ]
    alleles = pl.DataFrame(rows, {name: RECORDS[name] for name in SITE}, orient="row")
    mode = pl.col("inheritance")
    return table.select(
        "allele_id",
        *alleles,
        "protein_change",
        data.view(Genes).resolve_all(table["gene"]),
        truth=pl.col("clnsig").str.to_lowercase().str.replace(" ", "_"),
        codes=pl.col("codes_met").str.extract_all(r"[PB][A-Z]+\d"),
        inheritance=pl.when(mode.str.starts_with("Autosomal recessive"))
        .then(pl.lit("homozygous"))
        .when(mode.str.contains("Autosomal dominant|Semidominant"))
        .then(pl.lit("dominant")),
    )


def settled(outcomes: pl.DataFrame, panel: pl.DataFrame) -> pl.DataFrame:
    """Keep the outcome that the record's protein change names, as a FASTA or VEP would."""
    stated = outcomes.join(panel.select("allele_id", "protein_change"), "allele_id")
    agrees = (pl.col("hgvs_p") == pl.col("protein_change")).fill_null(False)
    pair, chance = ("allele_id", "gene_id"), pl.col("outcome_p")
    kept = stated.filter(agrees | ~agrees.any().over(pair)).drop("protein_change")
    return kept.with_columns(chance / chance.sum().over(pair))


def assess(panel: pl.DataFrame, data: Data, settle: bool) -> pl.DataFrame:
    """Add our class and codes. A variant that was not understood has none, and counts as a miss."""
    alleles = panel.drop_nulls("pos").select("allele_id", *SITE)
    outcomes = annotate(alleles, data, BUILD)
    outcomes = settled(outcomes, panel) if settle else outcomes
    evidence = gather(alleles, data, BUILD, outcomes=outcomes).drop("^clinvar.*$")
    scored = predict(outcomes.join(evidence, on="allele_id"), data, BUILD)
    pair = ["allele_id", "gene_id"]
    scored = scored.join(panel.select(*pair, "inheritance"), on=pair)
    scored = scored.join(alleles.select("allele_id", allele_keys(alleles)), on="allele_id")
    ours = scored.select("allele_id", "consequence").hstack(assess_alone(scored, data, BUILD))
    return panel.join(ours, on="allele_id", how="left")


def percent(part: pl.Series) -> str:
    return f"{100 * part.mean():.1f}%" if len(part) else "-"


def report(table: pl.DataFrame) -> None:
    print(f"{len(table):,} variants, {table['acmg_class'].null_count()} not understood.\n")
    print("| Code | Panels | Ours | Precision | Recall | Not assessed |\n|---|---|---|---|---|---|")
    verdicts = table.explode("acmg_detail").unnest("acmg_detail")
    for code in ALLELE_CODES:
        own = table.join(
            verdicts.filter(code=code).select("allele_id", "status"), "allele_id", "left"
        )
        theirs, ours = own["codes"].list.contains(code), own["status"].eq_missing("met")
        unassessed = own["status"].fill_null("not assessed") == "not assessed"
        shares = theirs.filter(ours), ours.filter(theirs), unassessed.filter(theirs)
        print(f"| {code} | {theirs.sum()} | {ours.sum()} |", " | ".join(map(percent, shares)), "|")
    understood = table.drop_nulls("acmg_codes").filter(pl.col("codes").list.contains("PVS1"))
    print(
        "\nPVS1 recall among those understood:",
        percent(understood["acmg_codes"].str.contains("PVS1")),
    )
    theirs, ours = (
        table[column].replace_strict(_GROUPS, default="uncertain")
        for column in ("truth", "acmg_class")
    )
    groups = ("pathogenic", "uncertain", "benign")
    print("\n| Panels | Variants | P or LP | Uncertain | B or LB |\n|---|---|---|---|---|")
    for group in groups:
        called = ours.filter(theirs == group)
        print(f"| {group} | {len(called)} |", " | ".join(percent(called == g) for g in groups), "|")
    decided = theirs != "uncertain"
    confused = ((ours != theirs) & (ours != "uncertain")).filter(decided)
    print(f"\nPathogenic and benign confused: {confused.sum()} ({100 * confused.mean():.2f}%)")


def main(shared: Path, pack: Path) -> None:
    with tempfile.TemporaryDirectory() as folder:
        install_clinvar(shared, Path(folder), Data(EMBEDDED), BUILD)
        data = Data(EMBEDDED, pack, Path(folder))
        panel = panel_verdicts(shared, data)
        for title, settle in (
            ("Without coding DNA", False),
            ("With the consequence settled", True),
        ):
            print(f"\n{title}\n")
            report(assess(panel, data, settle))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("shared", type=Path)
    parser.add_argument("pack", type=Path)
    main(**vars(parser.parse_args()))
