"""Asking a pack, or a VCF's annotations, about alleles."""

import polars as pl

import varsleuth
from varsleuth.annotate.evidence import gather
from varsleuth.genome import contig_code


def alleles_of(*names):
    """A frame of alleles written as `1-100-A-G`."""
    parts = (name.split("-") for name in names)
    rows = [(contig_code(chrom), int(pos), ref, alt) for chrom, pos, ref, alt in parts]
    schema = {"contig": pl.UInt8, "pos": pl.Int32, "ref": pl.String, "alt": pl.String}
    return pl.DataFrame(rows, schema, orient="row").with_row_index("allele_id")


def evidence_of(pack, *names, build="GRCh38", **options):
    """What `gather` finds for those alleles."""
    return gather(alleles_of(*names), varsleuth.open_data(pack), build, **options)


def info_lines(*keys, **descriptions):
    """Header lines that declare INFO keys."""
    return [
        f'##INFO=<ID={key},Number=.,Type=String,Description="{text}">'
        for key, text in (dict.fromkeys(keys, "") | descriptions).items()
    ]
