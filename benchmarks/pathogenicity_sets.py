"""The public sets of classified and scored variants, on GRCh38 and under our column names."""

from pathlib import Path

import numpy as np
import polars as pl
import polars.selectors as cs
from liftover import lift

from varsleuth.genome import contig_codes, trim_alleles
from varsleuth.reference.importers.clinvar_file import ClinVarFile

SITE = ["contig", "pos", "ref", "alt"]
#: Each set's file, and the evidence column that each of its scores feeds.
SCORED = {
    "2026": (
        "clinvar_2026_missense_am_cadd_grch38",
        {"AlphaMissense": "alphamissense", "CADD_phred": "cadd"},
    ),
    "alphamissense": ("alphamissense_s5_clinvar_grch38", {"AlphaMissense": "alphamissense"}),
    "pejaver": (
        "pejaver2022_calibration_grch37",
        {
            "SIFT_score": "sift",
            "FATHMM_score": "fathmm",
            "VEST4_score": "vest4",
            "REVEL_score": "revel",
            "GERP++_RS": "gerp",
            "phyloP100way_vertebrate": "phylop",
            "BayesDel_nsfp33a_noAF": "bayesdel_noaf",
            "MutPred2.0_score": "mutpred2",
            "CADDv1.6_PHRED": "cadd",
            "pph2_prob": "polyphen2_hvar",
            "MPC_score": "mpc",
            "PrimateAI_score": "primateai",
        },
    ),
    "capice": (
        "capice_validation_spliceai_grch37",
        {"SIFT": "sift", "PolyPhen": "polyphen2_hvar", "phyloP": "phylop"},
    ),
    "gavin": (
        "gavin_benchmark_grch37",
        {"CADD_phred": "cadd", "DANN": "dann", "GWAVA": "gwava", "FATHMM_MKL": "fathmm_mkl"},
    ),
    "mvp": ("mvp_dbnsfp3_rankscores_grch37", {"CADD_phred": "cadd"}),
    "resolved": (
        "vusprize_exvus_2020-08_grch38",
        {
            "SIFT": "sift",
            "PolyPhen": "polyphen2_hvar",
            "CADD_PHRED": "cadd",
            "DANN_score": "dann",
            "FATHMM_score": "fathmm",
            "GERP++_RS": "gerp",
            "LRT_score": "lrt",
            "MPC_score": "mpc",
            "MutationAssessor_score": "mutationassessor",
            "PROVEAN_score": "provean",
            "REVEL_score": "revel",
            "VEST4_score": "vest4",
            "phyloP100way_vertebrate": "phylop",
        },
    ),
}
#: MVP gives ranks. For each: its column, and dbNSFP's of ranks and scores, to convert by.
_RANKS = {
    "sift": ("SIFT_converted_rankscore", "SIFT_converted_rankscore", "SIFT_score"),
    "polyphen2_hdiv": ("Polyphen2_HDIV_rankscore",) * 2 + ("Polyphen2_HDIV_score",),
    "polyphen2_hvar": ("Polyphen2_HVAR_rankscore",) * 2 + ("Polyphen2_HVAR_score",),
    "lrt": ("LRT_converted_rankscore",) * 2 + ("LRT_score",),
    "mutationassessor": (
        "MutationAssessor_score_rankscore",
        "MutationAssessor_rankscore",
        "MutationAssessor_score",
    ),
    "fathmm": ("FATHMM_converted_rankscore",) * 2 + ("FATHMM_score",),
    "provean": ("PROVEAN_converted_rankscore",) * 2 + ("PROVEAN_score",),
    "dann": ("DANN_rankscore",) * 2 + ("DANN_score",),
    "gerp": ("GERP++_RS_rankscore",) * 2 + ("GERP++_RS",),
    "phylop": ("phyloP100way_vertebrate_rankscore",) * 2 + ("phyloP100way_vertebrate",),
    "fathmm_mkl": ("fathmm-MKL_coding_rankscore",) * 2 + ("fathmm-MKL_coding_score",),
}
_MUTATIONTASTER_DAMAGING = 0.31733
_RARE = 0.001


def place(table: pl.DataFrame, shared: Path) -> pl.DataFrame:
    """Return a table of `chrom`, `pos`, `ref`, `alt` and `build` as trimmed alleles on GRCh38."""
    sites = table.with_columns(contig_codes(table["chrom"]), pl.col("pos").cast(pl.Int32))
    bases = pl.all_horizontal(pl.col("ref", "alt").str.contains("^[ACGT]+$"))
    sites = trim_alleles(sites.filter(pl.col("contig") > 0, bases))
    return lift(sites, shared, "GRCh38") if table["build"][0] == "GRCh37" else sites


def labels(shared: Path, name: str) -> pl.DataFrame:
    """Return a table of classifications, by its file's name."""
    return place(pl.read_parquet(shared / f"data/variants/labels/{name}.parquet"), shared)


def clinvar_2020(shared: Path, part: str) -> pl.DataFrame:
    """Return the sites in one part of ClinVar's release of August 2020, such as `vus`."""
    path = shared / f"data/variants/labels/clinvar_2020-08_{part}_grch38.vcf.gz"
    return ClinVarFile(path).read("GRCh38").select(SITE)


def case_alleles(cases: list, shared: Path) -> pl.DataFrame:
    """Return the sites of solved cases' causal alleles."""
    alleles = pl.DataFrame([allele for case in cases for allele in case.alleles])
    return place(alleles.with_columns(build=pl.lit("GRCh38")), shared).select(SITE).unique()


def rare_alleles(shared: Path, count: int, *where: pl.Expr) -> pl.DataFrame:
    """Draw gnomAD's rare alleles as often as people carry them. Its deleted bases are N."""
    path = shared / "data/population/gnomad211_exomes_protein_altering.parquet"
    frequencies = cs.starts_with("af_")
    rare = (
        pl.scan_parquet(path)
        .filter(pl.max_horizontal(frequencies) < _RARE, pl.col("revcomp38").not_(), *where)
        .select(
            contig=pl.col("chrom").cast(pl.String).cast(pl.UInt8),
            pos=(pl.col("pos37") + pl.col("shift38")).cast(pl.Int32),
            ref="ref",
            alt="alt",
            chance=pl.sum_horizontal(frequencies).cast(pl.Float64),
        )
        .drop_nulls()
        .collect()
    )
    chances = (rare["chance"] / rare["chance"].sum()).to_numpy()
    drawn = np.random.default_rng(0).choice(len(rare), count, p=chances)
    return rare[drawn].select(SITE)


def scored(shared: Path, name: str) -> pl.DataFrame:
    """Return one of `SCORED`, with its own columns and `score_*`."""
    file, columns = SCORED[name]
    table = pl.read_parquet(shared / f"data/variants/scored/{file}.parquet")
    table = table.with_columns(pl.col(old).alias(f"score_{new}") for old, new in columns.items())
    if name == "capice":
        table = table.with_columns(score_spliceai=pl.max_horizontal("^SpliceAI_pred_DS_.*$"))
    if name == "mvp":
        table = table.with_columns(_from_ranks(table, shared))
    return place(table, shared)


def _from_ranks(table: pl.DataFrame, shared: Path) -> list[pl.Series]:
    excerpts = pl.concat(
        (
            pl.read_csv(path, separator="\t", infer_schema=False, quote_char=None)
            for path in sorted(shared.glob("data/variants/formats/dbnsfp4*.tsv.gz"))
        ),
        how="diagonal",
    )
    columns = []
    for name, (own, rank, score) in _RANKS.items():
        single = pl.col(rank, score).str.strip_chars(".;").cast(pl.Float32, strict=False)
        pairs = excerpts.select(single).drop_nulls().sort(rank)
        values = np.interp(table[own].to_numpy(), *pairs)
        columns.append(pl.Series(f"score_{name}", values, pl.Float32).fill_nan(None))
    damaging = table["MutationTaster_converted_rankscore"] > _MUTATIONTASTER_DAMAGING
    call = damaging.replace_strict({True: "D", False: "N"}, default=None)
    return [*columns, call.alias("call_mutationtaster")]
