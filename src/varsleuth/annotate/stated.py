"""Settling a substitution's outcome by what VEP, SnpEff, Jannovar or bcftools csq wrote of it."""

import polars as pl

from varsleuth.annotate.hgvs import THREE_LETTERS, three_letters
from varsleuth.annotate.info_fields import entries, entry_fields
from varsleuth.inputs.vcf.header import Header
from varsleuth.reference.genes import Genes
from varsleuth.reference.pack import Data

_KEYS = ("CSQ", "vep", "ANN", "BCSQ")
#: The names that each tool gives to a part of an entry.
_FIELDS = {
    "term": ("Consequence", "Annotation"),
    "symbol": ("SYMBOL", "Gene_Name", "gene"),
    "gene": ("Gene", "Gene_ID"),
    "change": ("Amino_acids", "HGVS.p", "amino_acid_change", "HGVSp"),
    "place": ("Protein_position",),
    "dna": ("dna_change",),
}
_TERMS = {
    "missense": "missense_variant",
    "synonymous": "synonymous_variant",
    "stop_gained": "stop_gained",
    "stop_lost": "stop_lost",
    "stop_retained": "stop_retained_variant",
}
_ONE_LETTER = {name: letter for letter, name in THREE_LETTERS.items()} | {"%3D": "="}
_PAIR = ("allele_id", "gene_id")


def settle(
    outcomes: pl.DataFrame, alleles: pl.DataFrame, header: Header, data: Data
) -> pl.DataFrame:
    """Keep the outcomes that an annotation supports, wherever it supports any.

    An annotation of another isoform counts if it has the same residue, but one at the same
    position counts first.
    """
    keys = [key for key in _KEYS if entry_fields(header, key)]
    if not keys or "info" not in alleles.columns:
        return outcomes
    single = alleles.filter(pl.col("ref").str.len_bytes() == 1, pl.col("alt").str.len_bytes() == 1)
    outcomes = outcomes.with_row_index("row")
    doubtful = outcomes.filter(pl.col("outcome_p") < 1).join(single, "allele_id", "semi")
    single = single.join(doubtful, "allele_id", "semi")
    claims = pl.concat(_claims(single, header, key, data.view(Genes)) for key in keys)

    def agrees(ours: str, theirs: str) -> pl.Expr:
        return (pl.col(ours) == pl.col(theirs)).fill_null(True)

    closeness = (pl.col("protein_pos") == pl.col("place")).fill_null(False)
    supported = (
        doubtful.join(claims, [*_PAIR, "consequence"])
        .filter(agrees("aa_ref", "old"), agrees("aa_alt", "new"))
        .filter(closeness == closeness.max().over(_PAIR))
        .filter(pl.col("aa_ref").is_not_null() | closeness | pl.col("place").is_null())
        .unique("row", keep="first")
        .with_columns(pl.col("outcome_p") / pl.col("outcome_p").sum().over(_PAIR))
    )
    old, new = pl.coalesce("aa_ref", "old"), pl.coalesce("aa_alt", "new")
    after = pl.when(old == new).then(pl.lit("=")).otherwise(three_letters(new))
    name = pl.concat_str(pl.lit("p."), three_letters(old), "protein_pos", after)
    supported = supported.with_columns(aa_ref=old, aa_alt=new, hgvs_p=pl.coalesce("hgvs_p", name))
    rest = outcomes.join(supported, _PAIR, "anti")
    return pl.concat([rest, supported.select(outcomes.columns)]).sort("row").drop("row")


def _claims(alleles: pl.DataFrame, header: Header, key: str, genes: Genes) -> pl.DataFrame:
    """Return the `gene_id`, `consequence`, residues (`old`, `new`) and `place` of each entry."""
    table = entries(alleles, header, key, [name for names in _FIELDS.values() for name in names])
    table = table.select(
        "allele_id", **{ours: pl.coalesce(names) for ours, names in _FIELDS.items()}
    )
    term = pl.col("term").str.extract(f"({'|'.join(_TERMS)})").replace_strict(_TERMS, default=None)
    # bcftools describes the variants of one haplotype together, joined by +.
    alone = ~pl.col("dna").str.contains("+", literal=True).fill_null(False)
    table = table.with_columns(consequence=term).drop_nulls("consequence").filter(alone)
    change = pl.col("change").str.replace(r"^.*p\.", "").str.replace_many(_ONE_LETTER)
    old, new = change.str.extract(r"([A-Z*])"), change.str.extract(r"[A-Z*].*([A-Z*])")
    return table.select(
        "allele_id",
        "consequence",
        gene_id=pl.coalesce(genes.resolve_all(table[name]) for name in ("symbol", "gene")),
        old=old,
        new=pl.when(pl.col("consequence") != "stop_lost").then(pl.coalesce(new, old)),
        place=pl.coalesce("place", change).str.extract(r"(\d+)").cast(pl.Int32, strict=False),
    )
