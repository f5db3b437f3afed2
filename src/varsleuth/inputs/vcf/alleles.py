"""Splitting records into trimmed ALT alleles."""

from collections.abc import Sequence

import numpy as np
import polars as pl

from varsleuth.genome import CHANGE_BITS, POSITION_BITS, allele_keys, trim_alleles
from varsleuth.inputs.text import quoted
from varsleuth.inputs.vcf.header import Header
from varsleuth.inputs.vcf.records import absent, read_records, reject
from varsleuth.inputs.vcf.scan import BASES, PLACEHOLDERS, Scan
from varsleuth.inputs.vcf.schema import Reason
from varsleuth.inputs.vcf.structural import describe_structure

#: The cells of a record that `parse_alleles` and `plain_alleles` need, by their place.
ALLELE_CELLS = {0: "chrom", 2: "vcf_id", 3: "vcf_ref", 4: "alts", 5: "qual", 6: "filter", 7: "info"}
SPELLING_CELLS = {place: ALLELE_CELLS[place] for place in (3, 4)}

_OLD_PLACEHOLDER = "X"
_SEQUENCE = "[ACGTNRYSWKMBDHV]+"
_MATE = r"[^\[\]]+:[0-9]+"
_BRACKETED = rf"(\[{_MATE}\[|\]{_MATE}\])"
_FORMS = {
    "sequence": "[ACGTN]+",
    "star": r"[ACGTN]*\*[ACGTN]*",
    "symbolic": rf"({_SEQUENCE})?<[^<>]+>",
    "breakend": rf"({_SEQUENCE}|\.){_BRACKETED}|{_BRACKETED}({_SEQUENCE}|\.)"
    rf"|\.{_SEQUENCE}|{_SEQUENCE}\.",
    "ambiguous": _SEQUENCE,
}


def reason(name: str) -> pl.Expr:
    """Return one of `REASONS` as a literal."""
    return pl.lit(name, Reason)


def parse_alleles(records: pl.DataFrame, header: Header) -> pl.DataFrame:
    """Return each allele of whole records, with its `record` and any `reason` to set it aside."""
    qual = pl.col("qual")
    records = records.with_columns(
        number=qual.str.replace(",", ".", literal=True).cast(pl.Float32, strict=False)
    )
    number = pl.col("number")
    reject(
        records,
        number.is_null() & ~absent(qual),
        lambda row: f"has {quoted(row['qual'])} for QUAL, which must be a number or a dot",
    )
    alleles = _split(
        _with_reference(records).select(
            *("line", "contig", "pos", "chrom", "vcf_ref", "alts"),
            pl.col("vcf_id", "filter", "info").fill_null("."),
            qual=number.fill_nan(None),
            passed=passes(pl.col("filter")),
        )
    )
    alleles = describe_structure(alleles)
    foreign = pl.col("chrom").is_in(header.other_mitochondria)
    return alleles.with_columns(
        reason=pl.coalesce(
            "reason",
            pl.when(foreign).then(reason("other_mitochondrion")),
            pl.when(pl.col("kind").is_null()).then(reason("unknown_symbol")),
        )
    )


def plain_alleles(records: pl.DataFrame) -> pl.DataFrame:
    """Return `contig`, `pos`, `ref` and `alt` of the usable alleles that are written in bases."""
    alleles = _split(records.filter(~absent(pl.col("vcf_ref"))))
    usable = (pl.col("form") == "sequence") & pl.col("reason").is_null()
    return alleles.filter(usable).select("contig", "pos", "ref", "alt")


def _with_reference(records: pl.DataFrame) -> pl.DataFrame:
    """Fill in the REF that DRAGEN can leave out of a structural record."""
    ref = pl.col("vcf_ref")
    if not records.select(absent(ref).any()).item():
        return records
    left_out = absent(ref) & pl.col("info").str.contains("SVTYPE=", literal=True)
    return records.with_columns(
        vcf_ref=pl.when(left_out).then(pl.lit("N")).otherwise(ref.fill_null(""))
    )


def passes(label: pl.Expr) -> pl.Expr:
    """Whether a FILTER or FT value reports no failure."""
    return absent(label) | label.is_in(["PASS", "Pass", "pass"])


def screened_out(scans: Sequence[Scan]) -> pl.DataFrame:
    """Return the `key` and `reason` of each allele that the screen passed over."""
    others = read_records(
        [scan.others for scan in scans],
        [scan.others_text for scan in scans],
        width=2,
        columns={0: "vcf_ref", 1: "alts"},
    )
    sites = _snv_keys(scans).with_columns(reason=pl.lit(None, Reason))
    if len(others):
        sites = pl.concat([sites, _split(others).select("contig", "key", "reason")])
    unplaced = pl.when(pl.col("contig") == 0).then(reason("other_contig"))
    return sites.select("key", reason=pl.coalesce("reason", unplaced, reason("screened_out")))


def _snv_keys(scans: Sequence[Scan]) -> pl.DataFrame:
    at_origin = pl.DataFrame({"contig": 0, "pos": 0, "ref": "N", "alt": list(BASES.decode())})
    changes = allele_keys(at_origin).to_numpy()
    snvs = pl.DataFrame(
        {
            "contig": np.concatenate([scan.snvs.contig for scan in scans]),
            "pos": np.concatenate([scan.snvs.pos for scan in scans]),
            "key": changes.take(np.concatenate([scan.snv_bases for scan in scans])),
        }
    )
    return snvs.select("contig", key=_moved_key())


def _moved_key() -> pl.Expr:
    """The `key` of an allele at the origin, moved to its `contig` and `pos`."""
    site = pl.col("contig").cast(pl.UInt64) * 2**POSITION_BITS + pl.col("pos").cast(pl.UInt64)
    return pl.col("key").add(site * 2**CHANGE_BITS)


def _split(records: pl.DataFrame) -> pl.DataFrame:
    """Give each ALT a row. Few spellings of REF and ALT occur, so each is worked out once."""
    spellings = records.select("line", "vcf_ref", "alts").unique(
        ["vcf_ref", "alts"], keep="first", maintain_order=True
    )
    alleles = records.with_row_index("record").join(
        _split_at_origin(spellings), on=["vcf_ref", "alts"], maintain_order="left_right"
    )
    return alleles.with_columns(
        key=_moved_key(),
        vcf_pos="pos",
        pos=pl.col("pos") + pl.col("shift"),
        reason=pl.when(pl.col("contig") == 0).then(reason("other_contig")).otherwise("reason"),
    )


def _split_at_origin(spellings: pl.DataFrame) -> pl.DataFrame:
    alts, alt, form = pl.col("alts").str.split(","), pl.col("alt"), pl.col("form")
    alleles = (
        spellings.lazy()
        .with_columns(vcf_alt=alts, alt_count=alts.list.len().cast(pl.Int32))
        .with_columns(alt_index=pl.int_ranges(1, pl.col("alt_count") + 1, dtype=pl.Int32))
        .explode("vcf_alt", "alt_index")
        .with_columns(
            contig=pl.lit(0, pl.UInt8),
            pos=pl.lit(0, pl.Int32),
            ref=pl.col("vcf_ref").str.to_uppercase(),
            alt=pl.col("vcf_alt").str.to_uppercase(),
        )
        .with_columns(
            form=pl.coalesce(
                pl.when(alt.str.contains(f"^({pattern})$")).then(pl.lit(name))
                for name, pattern in _FORMS.items()
            )
        )
        .filter(~alt.is_in([*PLACEHOLDERS, _OLD_PLACEHOLDER, "."]))
        .collect()
    )
    reject(
        alleles,
        ~pl.col("ref").str.contains(f"^{_SEQUENCE}$") | form.is_null(),
        lambda row: (
            f"has REF {quoted(row['vcf_ref'])} and ALT {quoted(row['alts'])}, which are not VCF "
            "alleles. Write bases, and start an insertion or deletion with the base before it"
        ),
    )
    sequence = form == "sequence"
    alleles = pl.concat([trim_alleles(alleles.filter(sequence)), alleles.filter(~sequence)])
    return (
        alleles.with_columns(
            allele_keys(alleles),
            shift="pos",
            reason=pl.when(form == "star")
            .then(reason("spanning_deletion"))
            .when(alt == pl.col("ref"))
            .then(reason("same_as_reference")),
        )
        .sort("alt_index")
        .drop("line", "contig", "pos")
    )
