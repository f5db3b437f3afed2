"""The study's input: a table like the authors', or a ClinVar VCF annotated with dbNSFP."""

from pathlib import Path

import numpy as np
import polars as pl

from varsleuth.annotate.evidence import gather
from varsleuth.errors import InputError
from varsleuth.inputs.tables import read_table
from varsleuth.inputs.vcf.reader import Vcf
from varsleuth.pathogenicity.amazonforest import (
    CALL_COLUMNS,
    PREDICTORS,
    call_patterns,
    check_annotated,
)
from varsleuth.reference.clinvar import CLASSES, PATHOGENIC, classify
from varsleuth.reference.fields import info_value
from varsleuth.reference.pack import EMBEDDED, Data
from varsleuth.training.amazonforest.learners import FOLDS, Examples

_LABELS = {**dict.fromkeys(("1", *CLASSES[:2]), 0), **dict.fromkeys(("2", *PATHOGENIC), 1)}


def read_examples(path: Path) -> Examples:
    """Return the benign and pathogenic variants that have all eight calls."""
    table = _read_vcf(path) if {".vcf", ".bcf"} & set(path.suffixes) else _read_table(path)
    significance = pl.coalesce(classify(pl.col("CLNSIG")), "CLNSIG")
    rows = table.select(
        pattern=call_patterns(table), label=significance.replace_strict(_LABELS, default=None)
    ).drop_nulls()
    patterns, labels = (column.to_numpy().astype(np.int64) for column in rows)
    benign, pathogenic = np.bincount(labels, minlength=2)
    if min(benign, pathogenic) < FOLDS:
        raise InputError(
            f"{path} has {benign} benign and {pathogenic} pathogenic variants with all eight "
            f"calls, and the study needs {FOLDS} of each. CLNSIG must hold ClinVar's wording, or 1 "
            "for benign and 2 for pathogenic."
        )
    return Examples(patterns, labels)


def _read_table(path: Path) -> pl.DataFrame:
    columns = {p.column: (f"{p.name}_pred", f"dbNSFP_{p.name}_pred") for p in PREDICTORS}
    return read_table(path, {"CLNSIG": (), **columns}, ["CLNSIG", *columns])


def _read_vcf(path: Path) -> pl.DataFrame:
    vcf, data = Vcf(path), Data(EMBEDDED)
    parts = []
    for calls in vcf.batches():
        alleles = calls.alleles.filter(kind="small")
        evidence = gather(alleles, data, "GRCh38", vcf.header)  # INFO reads alike on any build
        check_annotated(evidence)
        significance = alleles.select(CLNSIG=info_value("CLNSIG"))
        parts.append(evidence.select(CALL_COLUMNS).hstack(significance))
    return pl.concat(parts)
