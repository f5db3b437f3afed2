"""Train DeepPVP's network and forest on ClinVar of August 2020, and cross-validate them.

    python benchmarks/deeppvp_weights.py SHARED PACK OUT [none|quick|full]

The shipped weights are the two .npz files from the search `none`. Every allele of the published
cases is left out, and so is the half of GAVIN's genes on which real scores are tested.
"""

import sys
from pathlib import Path

import polars as pl
from cases import load_cases
from pathogenicity_sets import SITE, place

import varsleuth
from varsleuth.reference.importers.clinvar_file import ClinVarFile
from varsleuth.reference.pack import Data
from varsleuth.training.deeppvp.examples import read_lenders
from varsleuth.training.deeppvp.search import SEARCHES
from varsleuth.training.deeppvp.study import Plan, train, with_stand_in

BUILD = "GRCh38"
#: GAVIN's genes that lend their scores to training.
LENDING = pl.col("gene_id") % 2 == 0


def without_cases(alleles: pl.DataFrame, shared: Path, data: Data) -> pl.DataFrame:
    causal = [a for case in load_cases(shared, data, everything=True) for a in case.alleles]
    sites = place(pl.DataFrame(causal).with_columns(build=pl.lit(BUILD)), shared)
    return alleles.join(sites, SITE, how="anti", maintain_order="left")


def clinvar_records(shared: Path, data: Data) -> pl.DataFrame:
    names = (f"clinvar_2020-08_{part}_grch38.vcf.gz" for part in ("pathogenic", "benign"))
    files = (ClinVarFile(shared / "data/variants/labels" / name) for name in names)
    return without_cases(pl.concat(file.read(BUILD) for file in files), shared, data)


def gavin(shared: Path, data: Data) -> pl.DataFrame:
    table = read_lenders(shared / "data/variants/scored/gavin_benchmark_grch37.parquet")
    placed = place(table.with_columns(build=pl.lit("GRCh37")), shared)
    return with_stand_in(without_cases(placed, shared, data), data, BUILD)


if __name__ == "__main__":
    shared, pack, out = map(Path, sys.argv[1:4])
    data = varsleuth.open_data(pack)
    plan = Plan(SEARCHES.get(sys.argv[4]) if sys.argv[4:] else None, progress=print)
    lenders = gavin(shared, data).filter(LENDING)
    print(train(clinvar_records(shared, data), lenders, data, BUILD, plan, out))
