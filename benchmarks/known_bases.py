"""The reference bases that public SNVs reveal, for scripts/fit_ties.py.

python benchmarks/known_bases.py SHARED OUT.parquet
"""

import argparse
from pathlib import Path

import polars as pl
from liftover import lift

from varsleuth.genome import BUILDS, contig_codes

_TABLES = {
    "GRCh37": (
        "population/gnomad211_exomes_protein_altering",
        "population/gnomad211_exomes_seen_sites",
        "population/common_af_grch37",
        "population/exac03_over_10pct",
        "population/gnomad2_genomes_failed_sites",
        "variants/labels/clinvar_2017-04_all_grch37",
        "variants/labels/capice_clinvar_vkgl_2022-01_grch37",
    ),
    "GRCh38": (
        "population/gnomad211_exomes_popmax_over_1pct",
        "variants/labels/clinvar_2024-12_plp_2star_grch38",
        "variants/labels/clinvar_2025-11_missense_grch38",
    ),
}
_COMMON = ("over_1pct", "over_10pct", "common_af_grch37")


def _bases(shared: Path, name: str) -> pl.DataFrame:
    table = pl.read_parquet(shared / f"data/{name}.parquet")
    table = table.filter(pl.all_horizontal(pl.col("ref", "alt").is_in(list("ACGT"))))
    pos = pl.selectors.starts_with("pos").cast(pl.Int32)
    contig = contig_codes(table["chrom"].cast(pl.String))
    return table.select(contig, "ref", pos=pos, common=name.endswith(_COMMON))


def known_bases(shared: Path) -> pl.DataFrame:
    """Return `build`, `contig`, `pos`, `ref` and `common`. A build's own `ref` comes first."""
    own = {b: pl.concat(_bases(shared, name) for name in names) for b, names in _TABLES.items()}
    return pl.concat(
        pl.concat([own[build], lift(own[other], shared, build)])
        .group_by("contig", "pos")
        .agg(pl.first("ref"), pl.col("common").any())
        .with_columns(build=pl.lit(build))
        for build, other in zip(BUILDS, reversed(BUILDS), strict=True)
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("shared", type=Path)
    parser.add_argument("out", type=Path)
    options = parser.parse_args()
    known_bases(options.shared).write_parquet(options.out)


if __name__ == "__main__":
    main()
