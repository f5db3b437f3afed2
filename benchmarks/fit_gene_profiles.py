"""Refit the gene profiles, regions and expected phenotypes that the default model ships with.

    python benchmarks/fit_gene_profiles.py ../shared PACK

PACK is from build_pack.py. Every allele of the published cases is left out of the pathogenic
counts.
"""

import argparse
from pathlib import Path

import polars as pl
from cases import load_cases
from clinvar_pack import leave_out
from liftover import lift
from population import GROUPS

import varsleuth
from varsleuth.annotate.consequence import annotate
from varsleuth.genome import allele_keys, contig_codes, trim_alleles
from varsleuth.pathogenicity.predict import predict
from varsleuth.phenotype import expected
from varsleuth.ranking.default import regions
from varsleuth.ranking.default.profiles import PATH
from varsleuth.reference.genes import Genes
from varsleuth.reference.pack import Data
from varsleuth.training.phenotype.expected import write_expected
from varsleuth.training.ranker.profiles import fit_profiles, write_profiles
from varsleuth.training.ranker.regions import write_regions

#: The main table lacks X, Y and MT, and parts of 1 and 19.
UNSURVEYED = (1, 19, 23, 24, 25)
TRUNCATING = ("stop_gained", "frameshift", "splice", "start_lost")
SITE = ("chrom", "pos", "ref", "alt")


def keyed(table: pl.DataFrame) -> pl.DataFrame:
    table = table.rename({"pos37": "pos"}, strict=False).with_columns(pl.col("pos").cast(pl.Int32))
    table = trim_alleles(table.with_columns(contig_codes(table["chrom"])))
    return table.with_columns(allele_keys(table))


def altering(table: pl.DataFrame, data: Data) -> pl.DataFrame:
    """Keep the protein-altering alleles, with `gene_id` and `truncating`."""
    table = table.with_row_index("allele_id")
    found = predict(annotate(table, data, "GRCh37"), data, "GRCh37")
    found = found.filter(pl.col("p_altering") >= 0.5)
    return table.join(found.select("allele_id", "gene_id", truncating="p_truncating"), "allele_id")


def genotype_shares(*frequencies: str) -> list[pl.Expr]:
    each = [pl.col(name) for name in frequencies]
    return [
        pl.mean_horizontal(2 * f * (1 - f) for f in each).alias("het"),
        pl.mean_horizontal(f**2 for f in each).alias("hom"),
        pl.max_horizontal(each).alias("popmax"),
    ]


def population(folder: Path, data: Data) -> pl.DataFrame:
    """Return the main table's alleles, and the common and failed ones that it lacks."""
    main = keyed(pl.read_parquet(folder / "gnomad211_exomes_protein_altering.parquet"))
    lists = [
        ("common_af_grch37", "af", pl.lit(False)),
        ("exac03_over_10pct", "af", pl.col("filter") != "PASS"),
        ("gnomad2_genomes_failed_sites", "af_lower95", pl.lit(True)),
    ]
    others = pl.concat(
        keyed(pl.read_parquet(folder / f"{name}.parquet")).select(
            "key", "contig", *SITE, *genotype_shares(frequency), artefact=failed
        )
        for name, frequency, failed in lists
    )
    others = others.unique("key", keep="first").join(main, on="key", how="anti")
    main = main.select(
        data.view(Genes).resolve_all(main["gene"]),
        *genotype_shares(*GROUPS),
        truncating=pl.col("effect").is_in(TRUNCATING).cast(pl.Float32),
        artefact=False,
    )
    return pl.concat([main, altering(others, data).select(main.columns)], how="vertical_relaxed")


def missense(folder: Path, data: Data) -> pl.DataFrame:
    """Return the gene and residue of each missense allele of the main table."""
    main = pl.read_parquet(folder / "gnomad211_exomes_protein_altering.parquet")
    found = annotate(
        keyed(main.filter(effect="missense")).with_row_index("allele_id"), data, "GRCh37"
    )
    return found.filter("main", consequence="missense_variant").unique(["allele_id", "gene_id"])


def pathogenic(shared: Path, data: Data) -> pl.DataFrame:
    """Return ClinVar's and VKGL's pathogenic alleles of 2022, less any near a case's allele."""
    labels = shared / "data/variants/labels/capice_clinvar_vkgl_2022-01_grch37.parquet"
    table = keyed(pl.read_parquet(labels).filter(label=1))
    cases = load_cases(shared, data, everything=True)
    alleles = keyed(pl.DataFrame([allele for case in cases for allele in case.alleles]))
    own = keyed(lift(alleles, shared, "GRCh37"))
    return altering(leave_out(table, own), data)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("shared", type=Path)
    parser.add_argument("pack", type=Path)
    arguments = parser.parse_args()
    shared, data = arguments.shared, varsleuth.open_data(arguments.pack)
    surveyed = pl.col("coding") & ~pl.col("contig").is_in(UNSURVEYED)
    genes = data.view(Genes).table.with_columns(surveyed=surveyed.fill_null(False))
    carried = population(shared / "data/population", data)
    genes = genes.filter("coding").with_columns(
        pl.col("surveyed") & pl.col("gene_id").is_in(carried["gene_id"].unique().implode())
    )
    profiles = fit_profiles(genes, carried, pathogenic(shared, data), data)
    write_profiles(profiles, PATH)
    write_regions(missense(shared / "data/population", data), data, regions.PATH)
    write_expected(data, expected.PATH)
    print(profiles.describe())


if __name__ == "__main__":
    main()
