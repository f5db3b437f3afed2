"""Finding the build, and the alleles, in a table of variants."""

import re
from collections.abc import Iterable, Sequence

import polars as pl

from varsleuth.errors import DataError
from varsleuth.genome import (
    BUILDS,
    CONTIG_LENGTHS,
    Build,
    contig_code,
    contig_codes,
    parse_build,
    trim_alleles,
)
from varsleuth.reference.alleles import BASES
from varsleuth.reference.importers.text_table import TextTable

SITE = ("contig", "pos", "ref", "alt")
_BUILD_NAME = re.compile(r"grch3[78]|hg19|hg38", re.IGNORECASE)
_SAYS_BUILD = re.compile(r"##\s*(reference|assembly|contig|CADD)", re.IGNORECASE)
_CONTIG = re.compile(r"##contig=<ID=([^,>]+).*?,length=(\d+)")
THOUSANDS = r"[,\s](\d{3})"
#: Bases with IUPAC's codes, the signs for none, and symbolic or breakend alleles.
_ALLELE = r"^(?:[ACGTNRYSWKMBDHV]+|[-.*0]|<[\w:*]+>|.*[\[\]].*:.*)$"
#: CADD named no build until it had two.
_EARLY_CADD = re.compile(r"##\s*CADD v1\.[0-3]\b")


def named_builds(texts: Iterable[str]) -> set[Build]:
    """Return the builds that some texts name."""
    return {parse_build(name) for text in texts for name in _BUILD_NAME.findall(text)}


def declared_builds(comments: Sequence[str]) -> set[Build]:
    """Return the builds that the lines above a table point to, by contig length or else by name."""
    contigs = [(contig_code(c[1]), int(c[2])) for c in map(_CONTIG.match, comments) if c]
    measured = {
        build
        for build in BUILDS
        for code, length in contigs
        if 0 < code < len(CONTIG_LENGTHS[build]) and CONTIG_LENGTHS[build][code - 1] == length
    }
    early = ["GRCh37" for line in comments if _EARLY_CADD.match(line)]
    return measured or named_builds([*filter(_SAYS_BUILD.match, comments), *early])


def choose_builds(table: TextTable, offered: set[Build], given: Build | None) -> list[Build]:
    """Return the builds to import: the one asked for, or all that the file offers."""
    if given and offered and given not in offered:
        raise DataError(
            f"{table.path} is on {offered.pop()}, and {given} was asked for. Leave out --build, or "
            f"get the file for {given}."
        )
    if not given and not offered:
        raise DataError(
            f"{table.path} does not say which build it is on. Add --build GRCh37 or --build GRCh38."
        )
    return [given] if given else sorted(offered)


def refuse_rows(table: TextTable, rows: pl.DataFrame, column: str, fault: str) -> None:
    """Stop at the first of some faulty rows, if there are any."""
    if len(rows):
        line, value = rows.select("line", column).row(0)
        raise DataError(f"{table.path}, line {line}: {str(value or '')[:40]!r} {fault}.")


def place_alleles(
    table: TextTable, rows: pl.DataFrame, build: Build, strict: bool = False
) -> pl.DataFrame:
    """Turn the text of `chrom`, `pos`, `ref` and `alt` into the trimmed alleles of `SITE`.

    Rows that no small variant can match are dropped: those on other contigs, without a position on
    this build, or without bases. If `strict`, signs of a wrong build or a wrong column are refused.
    """
    rows = _with_places(table, rows).filter(pl.col("contig") > 0, pl.col("place") > 0)
    # hg19's own mitochondrial sequence is two bases longer than the standard one.
    beyond = rows["place"] > pl.Series([0, *CONTIG_LENGTHS[build]]).gather(rows["contig"]) + 2
    if strict:
        fault = f"lies past the end of its chromosome on {build}. Check the build"
        refuse_rows(table, rows.filter(beyond), "pos", fault)
    rows = rows.filter(~beyond).with_columns(pos=pl.col("place").cast(pl.Int32))
    rows = rows.drop("chrom", "place")
    if all(rows[column].is_in(list(BASES)).sum() == len(rows) for column in ("ref", "alt")):
        return rows
    rows = rows.with_columns(pl.col("ref", "alt").str.strip_chars().str.to_uppercase())
    for column in ("ref", "alt") if strict else ():
        odd = rows.filter(~pl.col(column).fill_null("").str.contains(_ALLELE))
        refuse_rows(table, odd, column, "is not an allele")
    rows = _anchored(rows).filter(
        pl.col("ref").str.contains("^[ACGTN]+$"), pl.col("alt").str.contains("^[ACGT]+$")
    )
    return trim_alleles(rows)


def _with_places(table: TextTable, rows: pl.DataFrame) -> pl.DataFrame:
    """Add `contig`, and the position as a number in `place`."""
    rows = rows.with_columns(
        contig_codes(rows["chrom"]), place=rows["pos"].cast(pl.Int64, strict=False)
    )
    if rows["place"].has_nulls():
        text = pl.col("pos").str.strip_chars()
        rows = rows.filter(~text.is_in([".", "na", "NA", "-"]).fill_null(False))
        whole = text.str.replace(r"\.0$", "").str.replace_all(THOUSANDS, "${1}")
        rows = rows.with_columns(place=whole.cast(pl.Int64, strict=False))
        refuse_rows(table, rows.filter(pl.col("place").is_null()), "pos", "is not a position")
    return rows


def _anchored(rows: pl.DataFrame) -> pl.DataFrame:
    """Rewrite the indels that tables spell with `-` as a VCF would.

    The base before the indel is unknown, so there is a row for each: only the true one can match.
    """
    ref, alt, anchor = pl.col("ref"), pl.col("alt"), pl.col("anchor")
    bare = (ref == "-") != (alt == "-")
    anchored = (
        rows.filter(bare)
        .join(pl.DataFrame({"anchor": list(BASES)}), how="cross")
        .with_columns(
            pos=pl.col("pos") - (alt == "-").cast(pl.Int32),
            ref=anchor + ref.str.strip_chars("-"),
            alt=anchor + alt.str.strip_chars("-"),
        )
    )
    return pl.concat([rows.filter(~bare), anchored.drop("anchor")])
