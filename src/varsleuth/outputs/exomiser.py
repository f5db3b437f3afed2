"""A ranking in the columns of Exomiser's `variants.tsv` and `genes.tsv`.

A column for which VarSleuth has no value of the same meaning stays empty.
"""

import polars as pl

from varsleuth.genome import CONTIG_NAMES, MT, X, Y
from varsleuth.inheritance.schema import Mode
from varsleuth.outputs.result import Result
from varsleuth.ranking.patient import EVIDENCE
from varsleuth.reference.genes import Genes
from varsleuth.reference.pack import Data

_SHARED = """
    #RANK ID GENE_SYMBOL ENTREZ_GENE_ID MOI P-VALUE EXOMISER_GENE_COMBINED_SCORE
    EXOMISER_GENE_PHENO_SCORE EXOMISER_GENE_VARIANT_SCORE
"""
_VARIANT = f"""{_SHARED}
    EXOMISER_VARIANT_SCORE CONTRIBUTING_VARIANT WHITELIST_VARIANT VCF_ID RS_ID CONTIG START END REF
    ALT CHANGE_LENGTH QUAL FILTER GENOTYPE FUNCTIONAL_CLASS HGVS EXOMISER_ACMG_CLASSIFICATION
    EXOMISER_ACMG_EVIDENCE EXOMISER_ACMG_DISEASE_ID EXOMISER_ACMG_DISEASE_NAME CLINVAR_VARIATION_ID
    CLINVAR_PRIMARY_INTERPRETATION CLINVAR_STAR_RATING GENE_CONSTRAINT_LOEUF
    GENE_CONSTRAINT_LOEUF_LOWER GENE_CONSTRAINT_LOEUF_UPPER MAX_FREQ_SOURCE MAX_FREQ ALL_FREQ
    MAX_PATH_SOURCE MAX_PATH ALL_PATH
"""
_GENE = f"""{_SHARED}
    HUMAN_PHENO_SCORE MOUSE_PHENO_SCORE FISH_PHENO_SCORE WALKER_SCORE PHIVE_ALL_SPECIES_SCORE
    OMIM_SCORE MATCHES_CANDIDATE_GENE HUMAN_PHENO_EVIDENCE MOUSE_PHENO_EVIDENCE FISH_PHENO_EVIDENCE
    HUMAN_PPI_EVIDENCE MOUSE_PPI_EVIDENCE FISH_PPI_EVIDENCE
"""
_COMBINED = "EXOMISER_GENE_COMBINED_SCORE"
_GROUP = ("gene_id", "MOI")
_FIT = f"{EVIDENCE}phenotype"
_CLASSES = {
    "uncertain": "UNCERTAIN_SIGNIFICANCE",
    "conflicting": "CONFLICTING_PATHOGENICITY_INTERPRETATIONS",
}
_DIGITS = 4


def class_name(column: str) -> pl.Expr:
    """Spell an ACMG or ClinVar class as Exomiser and the Phenopacket schema do."""
    return pl.col(column).cast(pl.String).replace(_CLASSES).str.to_uppercase()


def exomiser_tables(result: Result, data: Data) -> tuple[pl.DataFrame, pl.DataFrame]:
    """Return the variants and the genes. Each gene is ranked once under each mode that it has."""
    rows = _by_mode(result.variants)
    genes = _genes(rows, pooled=result.summary["verdict"] is not None)
    loeuf = data.view(Genes).table.select("gene_id", GENE_CONSTRAINT_LOEUF="loeuf")
    variants = (
        rows.unique([*_GROUP, "allele_id"], keep="first", maintain_order=True)
        .join(genes, on=_GROUP, maintain_order="left")
        .join(loeuf, on="gene_id", how="left", maintain_order="left")
        .with_columns(**_place())
        .with_columns(
            **_evidence(), ID=pl.format("{}-{}-{}-{}_{}", "CONTIG", "pos", "ref", "alt", "MOI")
        )
        .sort("#RANK", maintain_order=True)
    )
    return _laid_out(variants, _VARIANT), _laid_out(genes, _GENE)


def _by_mode(variants: pl.DataFrame) -> pl.DataFrame:
    dominant, contig = pl.col("inheritance") == Mode.DOMINANT, pl.col("contig")
    mode = (
        pl.when(contig == MT)
        .then(pl.lit("MT"))
        .when(contig == Y)
        .then(pl.lit("ANY"))
        .otherwise(
            pl.when(contig == X).then(pl.lit("X")).otherwise(pl.lit("A"))
            + pl.when(dominant).then(pl.lit("D")).otherwise(pl.lit("R"))
        )
    )
    best = pl.col("rank") == pl.col("rank").min().over(_GROUP)
    return variants.with_columns(MOI=mode).with_columns(contributes=best)


def _genes(rows: pl.DataFrame, pooled: bool) -> pl.DataFrame:
    probability = pl.col("probability")
    summed = probability.filter(pl.col("rank").is_first_distinct()).sum()
    fit = pl.first(_FIT) if _FIT in rows else pl.lit(None, pl.Float32)
    return (
        rows.group_by(_GROUP, maintain_order=True)
        .agg(
            (summed if pooled else probability.first()).alias(_COMBINED),
            GENE_SYMBOL=pl.first("gene"),
            EXOMISER_GENE_PHENO_SCORE=1 / (1 + (-fit).exp()),
            EXOMISER_GENE_VARIANT_SCORE=pl.col("pathogenicity").filter("contributes").mean(),
            HUMAN_PHENO_EVIDENCE=pl.format("{} ({})", "disease_name", "disease").first(),
        )
        .sort(_COMBINED, descending=True, maintain_order=True)
        .with_row_index("#RANK", offset=1)
        .with_columns(
            _spelled(pl.col(_COMBINED)),
            ID=pl.format("{}_{}", "GENE_SYMBOL", "MOI"),
            ENTREZ_GENE_ID="gene_id",
            MATCHES_CANDIDATE_GENE=0,
        )
    )


def _place() -> dict[str, pl.Expr | str]:
    ref, alt = (pl.col(name).str.len_bytes().cast(pl.Int32) for name in ("ref", "alt"))
    span = pl.col("end") - pl.col("pos")
    change = pl.when(kind="small").then(alt - ref).when(kind="DEL").then(-span)
    protein = pl.col("hgvs_p").str.replace(r"^p\.([^(?].*)$", "p.($1)").fill_null("p.?")
    return {
        "VCF_ID": pl.col("vcf_id").replace(".", None),
        "RS_ID": pl.col("vcf_id").str.extract(r"\b(rs\d+)\b"),
        "CONTIG": pl.col("contig").replace_strict(dict(enumerate(CONTIG_NAMES, 1))),
        "START": "pos",
        **{name.upper(): name for name in ("end", "ref", "alt", "qual", "filter", "genotype")},
        "CHANGE_LENGTH": change.when(kind="DUP").then(span),
        "FUNCTIONAL_CLASS": "consequence",
        "HGVS": pl.format("{}:{}:{}:{}", "gene", "transcript", "hgvs_c", protein),
    }


def _evidence() -> dict[str, pl.Expr | str]:
    frequency, stars = pl.col("frequency"), pl.col("clinvar_stars").fill_null(0)
    reviewed = pl.col("clinvar").is_in(["pathogenic", "likely_pathogenic"]) & (stars > 0)
    source = pl.when(frequency > 0).then(pl.col("frequency_source").str.to_uppercase())
    percent = pl.when(frequency > 0).then(_spelled(100 * frequency))
    score = _spelled(pl.col("pathogenicity"))
    return {
        "EXOMISER_VARIANT_SCORE": score,
        "CONTRIBUTING_VARIANT": pl.col("contributes").cast(pl.UInt8),
        "WHITELIST_VARIANT": reviewed.fill_null(False).cast(pl.UInt8),
        "EXOMISER_ACMG_CLASSIFICATION": class_name("acmg_class").fill_null("NOT_AVAILABLE"),
        "EXOMISER_ACMG_EVIDENCE": pl.col("acmg_codes").str.replace_all(" ", "").replace("", None),
        "EXOMISER_ACMG_DISEASE_ID": "disease",
        "EXOMISER_ACMG_DISEASE_NAME": "disease_name",
        "CLINVAR_VARIATION_ID": "clinvar_id",
        "CLINVAR_PRIMARY_INTERPRETATION": class_name("clinvar").fill_null("NOT_PROVIDED"),
        "CLINVAR_STAR_RATING": stars,
        "MAX_FREQ_SOURCE": source,
        "MAX_FREQ": percent,
        "ALL_FREQ": pl.format("{}={}", source, percent),
        "MAX_PATH_SOURCE": pl.when(score.is_not_null()).then(pl.lit("VARSLEUTH")),
        "MAX_PATH": score,
        "ALL_PATH": pl.format("VARSLEUTH={}", score),
    }


def _spelled(number: pl.Expr) -> pl.Expr:
    """Keep significant digits, so that small values neither vanish nor tie."""
    return number.cast(pl.Float64).round_sig_figs(_DIGITS).cast(pl.Float32).cast(pl.String)


def _laid_out(table: pl.DataFrame, layout: str) -> pl.DataFrame:
    empty = pl.lit(None, pl.String)
    return table.select(name if name in table else empty.alias(name) for name in layout.split())
