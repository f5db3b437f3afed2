"""What every stage agrees on about builds, contigs and the identity of an allele."""

import re
import zlib
from typing import Literal

import polars as pl

from varsleuth.errors import InputError

Build = Literal["GRCh37", "GRCh38"]
BUILDS: tuple[Build, ...] = ("GRCh37", "GRCh38")

#: A contig's code is its place here, from 1. Code 0 is any other contig.
CONTIG_NAMES = (*map(str, range(1, 23)), "X", "Y", "MT")
X, Y, MT = 23, 24, 25

# fmt: off
CONTIG_LENGTHS: dict[Build, tuple[int, ...]] = {
    "GRCh37": (
        249250621, 243199373, 198022430, 191154276, 180915260, 171115067, 159138663, 146364022,
        141213431, 135534747, 135006516, 133851895, 115169878, 107349540, 102531392, 90354753,
        81195210, 78077248, 59128983, 63025520, 48129895, 51304566, 155270560, 59373566, 16569,
    ),
    "GRCh38": (
        248956422, 242193529, 198295559, 190214555, 181538259, 170805979, 159345973, 145138636,
        138394717, 133797422, 135086622, 133275309, 114364328, 107043718, 101991189, 90338345,
        83257441, 80373285, 58617616, 64444167, 46709983, 50818468, 156040895, 57227415, 16569,
    ),
}
# fmt: on

#: The pseudoautosomal regions of X, 1-based and closed.
PSEUDOAUTOSOMAL: dict[Build, tuple[tuple[int, int], ...]] = {
    "GRCh37": ((60001, 2699520), (154931044, 155260560)),
    "GRCh38": ((10001, 2781479), (155701383, 156030895)),
}

#: An allele key is the contig code, the position and the change, in that order of bits.
CHANGE_BITS, POSITION_BITS = 31, 28

_BUILD_NAMES: dict[str, Build] = {
    **dict.fromkeys(("grch37", "hg19", "b37", "hs37d5", "37", "19"), "GRCh37"),
    **dict.fromkeys(("grch38", "hg38", "b38", "38"), "GRCh38"),
}
_CODES = {name: code for code, name in enumerate(CONTIG_NAMES, 1)}
_CODES |= {"M": MT, "23": X, "24": Y, "NC_012920.1": MT}
_REFSEQ = re.compile(r"NC_0000(0[1-9]|1\d|2[0-4])\.\d+")
_SNV_CODES = {"A": 0, "C": 1, "G": 2, "T": 3}


def parse_build(name: str) -> Build:
    """Return the build that `name` stands for, such as GRCh37 for hg19."""
    try:
        return _BUILD_NAMES[name.strip().lower()]
    except KeyError:
        raise InputError(f"Unknown build {name!r}. Use GRCh37 (hg19) or GRCh38 (hg38).") from None


def contig_code(name: str) -> int:
    """Return the code of a contig under any usual spelling, or 0 if it is not a main one."""
    name = name.strip().upper()
    if accession := _REFSEQ.fullmatch(name):
        return int(accession[1])
    return _CODES.get(name.removeprefix("CHR"), 0)


def contig_codes(names: pl.Series) -> pl.Series:
    """Return `contig_code` of each name, as a column named `contig`."""
    codes = {name: contig_code(name) for name in names.unique().drop_nulls()}
    return names.replace_strict(codes, default=0, return_dtype=pl.UInt8).alias("contig")


def trim_allele(pos: int, ref: str, alt: str) -> tuple[int, str, str]:
    """Drop the bases that REF and ALT share, the last ones first, keeping one base of each."""
    shortest = min(len(ref), len(alt))
    tail = head = 0
    while tail < shortest - 1 and ref[-1 - tail] == alt[-1 - tail]:
        tail += 1
    while head < shortest - tail - 1 and ref[head] == alt[head]:
        head += 1
    return pos + head, ref[head : len(ref) - tail], alt[head : len(alt) - tail]


def trim_alleles(alleles: pl.DataFrame) -> pl.DataFrame:
    """Apply `trim_allele` to the columns `pos`, `ref` and `alt`."""
    padded = (pl.col("ref").str.len_bytes() > 1) & (pl.col("alt").str.len_bytes() > 1)
    rows = alleles.select(padded.arg_true()).to_series()
    if rows.is_empty():
        return alleles
    columns = alleles.select("pos", "ref", "alt")
    trimmed = zip(*(trim_allele(*row) for row in columns[rows].iter_rows()), strict=True)
    return alleles.with_columns(
        column.clone().scatter(rows, values)
        for column, values in zip(columns, trimmed, strict=True)
    )


def allele_keys(alleles: pl.DataFrame) -> pl.Series:
    """Return a UInt64 `key` for each trimmed allele (`contig`, `pos`, `ref`, `alt`).

    Keys sort by contig and position. Packs and saved results store them, so they never change.
    REF counts by its length alone, since the position fixes its bases.
    """
    length, alt = pl.col("ref").str.len_bytes(), pl.col("alt")
    snv = alt.replace_strict(_SNV_CODES, default=None, return_dtype=pl.UInt64)
    change = alleles.select(pl.when(length == 1).then(snv)).to_series()
    rows = change.is_null().arg_true()
    if len(rows):
        texts = alleles.select("ref", "alt")[rows].select(pl.format("{}:{}", length, alt))
        room = 2**CHANGE_BITS - len(_SNV_CODES)
        hashes = [len(_SNV_CODES) + zlib.crc32(text.encode()) % room for text in texts.to_series()]
        change = change.scatter(rows, hashes)
    site = alleles["contig"].cast(pl.UInt64) * 2**POSITION_BITS + alleles["pos"].cast(pl.UInt64)
    keys: pl.Series = site * 2**CHANGE_BITS + change
    return keys.alias("key")


def key_span(contig: int, start: int, end: int) -> tuple[int, int]:
    """Return the lowest and highest keys of alleles that start in a closed span."""
    first, last = ((contig << POSITION_BITS) + pos for pos in (start, end))
    return first << CHANGE_BITS, ((last + 1) << CHANGE_BITS) - 1
