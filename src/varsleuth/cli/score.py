"""`varsleuth score`."""

import sys
from collections.abc import Iterable
from pathlib import Path
from typing import BinaryIO

import click
import polars as pl

from varsleuth.api.score import COLUMNS, MODELS, Scorer, vcf_path
from varsleuth.cli import options
from varsleuth.errors import InputError
from varsleuth.files import inert, staged_file
from varsleuth.genome import parse_build
from varsleuth.inputs.vcf.reader import Vcf
from varsleuth.reference.pack import open_data

model_option = click.option(
    "--model",
    type=click.Choice(MODELS, case_sensitive=False),
    default=MODELS[0],
    show_default=True,
    help="amazonforest needs a VCF annotated with dbNSFP, or that source.",
)


@click.command("score")
@click.argument("variants", nargs=-1, required=True)
@click.option(
    "--out",
    type=options.OUTPUT_FILE,
    metavar="FILE",
    help="A TSV, or by its ending (.vcf, .vcf.gz) an annotated VCF. Default: TSV on the terminal.",
)
@options.build
@options.reference
@model_option
@click.option("--forest", type=options.INPUT_FILE, help="A forest from `train amazonforest`.")
@options.data
def command(
    variants: tuple[str, ...],
    out: Path | None,
    build: str | None,
    reference: Path | None,
    model: str,
    forest: Path | None,
    pack: Path | None,
) -> None:
    """Give variants a consequence and a probability of pathogenicity.

    VARIANTS is a VCF file, or variants such as 10:121496701:T:G, rs121918506,
    'NM_000141.5:c.1694A>C' or 'FGFR2 E565A'.
    """
    scorer, path = Scorer(open_data(pack), reference, model, forest), vcf_path(variants)
    given = parse_build(build) if build else None
    as_vcf = out is not None and _names_a_vcf(out)
    if path is None and as_vcf:
        raise InputError("Only a VCF can be written as an annotated VCF. Give --out a .tsv file.")
    if path and out and out.exists() and out.samefile(path):
        raise InputError(f"{out} is the input. Give --out another name.")
    if path and out and as_vcf:
        from varsleuth.outputs.annotated_vcf import write_annotated_vcf

        vcf = Vcf(path)
        with staged_file(out) as staged:
            write_annotated_vcf(vcf, pl.concat(scorer.batches(vcf, given)), staged)
    elif path:
        _write_table((rows.select(COLUMNS) for rows in scorer.batches(Vcf(path), given)), out)
    else:
        _write_table([scorer.queries(variants, given)], out)
    options.show_notes(scorer.notes())


def _names_a_vcf(out: Path) -> bool:
    name = out.name.lower()
    if name.endswith((".vcf", ".vcf.gz", ".vcf.bgz")):
        return True
    if name.endswith(("gz", ".bcf", ".xlsx")):
        raise InputError(f"Cannot write {out.name}. End --out in .tsv, .vcf or .vcf.gz.")
    return False


def _write_table(parts: Iterable[pl.DataFrame], out: Path | None) -> None:
    if out is None:
        _append(parts, sys.stdout.buffer)
        return
    with staged_file(out) as staged, staged.open("wb") as file:
        _append(parts, file)


def _append(parts: Iterable[pl.DataFrame], file: BinaryIO) -> None:
    for number, part in enumerate(parts):
        safe = part.with_columns(inert(part.select("^(query|chrom|ref|alt|gene|transcript)$")))
        safe.write_csv(file, separator="\t", include_header=not number, float_precision=4)
