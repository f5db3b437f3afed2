"""Without DNA, how often a missense variant's residues are those that others state.

python benchmarks/residue_names.py SHARED
"""

import argparse
from pathlib import Path

import polars as pl
from pathogenicity_sets import SCORED

import varsleuth
from varsleuth.annotate.consequence import annotate
from varsleuth.annotate.hgvs import three_letters
from varsleuth.genome import contig_codes

_SETS = {"2026": "ClinVar, 2026", "alphamissense": "AlphaMissense's"}


def verdicts(table: pl.DataFrame) -> pl.DataFrame:
    """Say of each variant whether it is `named`, `right` and in `conflict`, in any of its genes."""
    alleles = table.with_columns(contig_codes(table["chrom"])).with_row_index("allele_id")
    outcomes = annotate(alleles, varsleuth.open_data(), table["build"][0])
    rows = alleles.select("allele_id", "protein_change").join(outcomes, "allele_id")
    stated = pl.col("protein_change").str.strip_prefix("p.").str.replace(r"\d+", "")
    ours = pl.col("aa_ref"), pl.col("aa_alt")
    same = (stated == pl.concat_str(ours)) | (stated == pl.concat_str(map(three_letters, ours)))
    return rows.group_by("allele_id").agg(
        named=pl.col("aa_ref").is_not_null().any(),
        right=same.any(),
        conflict=pl.col("ref_conflict").any(),
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("shared", type=Path)
    folder = parser.parse_args().shared / "data/variants/scored"
    print("| Set | Variants | No residue named | Other residues | REF refused |")
    print("|---|---|---|---|---|")
    for name, title in _SETS.items():
        table = pl.read_parquet(folder / f"{SCORED[name][0]}.parquet").drop_nulls("protein_change")
        rows = verdicts(table)
        faults = ~rows["named"], rows["named"] & ~rows["right"], rows["conflict"]
        counts = len(rows), *map(sum, faults)
        print(f"| {title}, {table['build'][0]} |", *(f"{count:,} |" for count in counts))


if __name__ == "__main__":
    main()
