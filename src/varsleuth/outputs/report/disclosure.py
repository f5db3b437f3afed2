"""Which genes a report names.

A ranking holds every allele, so its lower ranks hold secondary findings and carrier states. The
report names a known disease gene only where it bears on the illness that was asked about.
"""

import polars as pl

from varsleuth.inheritance.schema import Mode
from varsleuth.outputs.result import Result
from varsleuth.phenotype.model import score_phenotype
from varsleuth.ranking.patient import EVIDENCE
from varsleuth.reference.diseases import Diseases
from varsleuth.reference.pack import Data

#: Log likelihood ratios of the phenotype: below the first it speaks against a disease, and from
#: the second on it points to it.
_AGAINST, _POINTING = -0.5, 2.0
_FIT = f"{EVIDENCE}phenotype"

#: ACMG's list of secondary findings, version 3.3 (Lee et al. 2025).
_ACTIONABLE = """
    ABCD1 ACTA2 ACTC1 ACVRL1 APC APOB ATP7B BAG3 BMPR1A BRCA1 BRCA2 BTD CACNA1S CALM1 CALM2 CALM3
    CASQ2 COL3A1 CYP27A1 DES DSC2 DSG2 DSP ENG FBN1 FLNC GAA GLA HFE HNF1A KCNH2 KCNQ1 LDLR LMNA MAX
    MEN1 MLH1 MSH2 MSH6 MUTYH MYBPC3 MYH11 MYH7 MYL2 MYL3 NF2 OTC PALB2 PCSK9 PKP2 PLN PMS2 PRKAG2
    PTEN RB1 RBM20 RET RPE65 RYR1 RYR2 SCN5A SDHAF2 SDHB SDHC SDHD SMAD3 SMAD4 STK11 TGFBR1 TGFBR2
    TMEM127 TMEM43 TNNC1 TNNI3 TNNT2 TP53 TPM1 TRDN TSC1 TSC2 TTN TTR VHL WT1
"""
#: Other genes that foretell a cancer or a neurodegeneration in adult life.
_LATE_ONSET = """
    APOE APP ATM BAP1 BARD1 BRIP1 CDH1 CDKN2A CHEK2 FH FLCN FUS GBA1 GRN HOXB13 LRRK2 MAPT NOTCH3
    PRNP PSEN1 PSEN2 RAD51C RAD51D SNCA SOD1 TARDBP
"""
PREDICTIVE_GENES = (*_ACTIONABLE.split(), *_LATE_ONSET.split())


def nameable(genes: pl.DataFrame, result: Result, data: Data) -> pl.DataFrame:
    """Keep those rows of `result.genes` that are no secondary finding and no carrier state.

    The phenotype must point to a predictive gene, or to a recessive disease with one allele. For
    any other disease gene but the verdict's, it must only not speak against it.
    """
    links = data.view(Diseases).links.filter(pl.col("gene_id").is_in(genes["gene_id"].implode()))
    recessive = pl.any_horizontal("recessive", "x_linked")
    needs_two = recessive & ~pl.any_horizontal("dominant", "x_dominant")
    by_disease = links.select("gene_id", "disease", needs_two=needs_two)
    by_gene = links.group_by("gene_id").agg(some_need_two=needs_two.any())
    one_allele = pl.col("inheritance").is_in([Mode.DOMINANT.value, Mode.LONE.value])
    carrier = one_allele & pl.coalesce("needs_two", "some_need_two", False)
    fit, verdict = pl.col(_FIT), result.summary["verdict"] or {}
    named = (
        pl.when(carrier | pl.col("gene").is_in(PREDICTIVE_GENES))
        .then(fit >= _POINTING)
        .when(pl.col("gene_id").is_in(links["gene_id"].implode()))
        .then((fit >= _AGAINST) | pl.col("gene").eq_missing(verdict.get("gene")))
        .otherwise(True)
    )
    return (
        _with_fit(genes, result, data)
        .join(by_disease, on=["gene_id", "disease"], how="left", maintain_order="left")
        .join(by_gene, on="gene_id", how="left", maintain_order="left")
        .filter(named | pl.col("candidate").is_in(_highlighted(result.variants)))
    )


def _with_fit(genes: pl.DataFrame, result: Result, data: Data) -> pl.DataFrame:
    """Judge another model's genes by the default model's phenotype score."""
    if _FIT in genes:
        return genes
    fits = score_phenotype(data, result.summary["case"]["terms"]).genes
    best = fits.select("gene_id", pl.col("fit").alias(_FIT), best="disease")
    joined = genes.join(best, on="gene_id", how="left", maintain_order="left")
    return joined.with_columns(disease=pl.coalesce("disease", "best"))


def _highlighted(variants: pl.DataFrame) -> list[int]:
    return variants.filter("highlighted")["rank"].to_list() if "highlighted" in variants else []
