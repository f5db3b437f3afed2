"""Computational evidence on ClinVar's uncertain and conflicting variants."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

import polars as pl

from varsleuth.annotate.build import detect_build
from varsleuth.annotate.evidence import gather
from varsleuth.api.score import VERDICT, Scorer
from varsleuth.errors import InputError
from varsleuth.files import StrPath, staged_folder
from varsleuth.genome import BUILDS, CONTIG_NAMES, Build, parse_build
from varsleuth.inputs.text import quoted, refuse
from varsleuth.inputs.vcf.header import Header
from varsleuth.inputs.vcf.reader import Vcf
from varsleuth.outputs.tsv import write_tsv
from varsleuth.pathogenicity.amazonforest import CALL_COLUMNS
from varsleuth.pathogenicity.enrichment import enriched_pathways
from varsleuth.reference.clinvar import ClinVar
from varsleuth.reference.genes import Genes
from varsleuth.reference.pack import Data, open_data

HIGH_PROBABILITY = 0.9
CAVEAT = "These probabilities are computational evidence, not classifications."
_OPEN = ("conflicting", "uncertain")
_CLASSES = ("benign", "pathogenic", *_OPEN, "other")
_SITE = ["contig", "pos", "ref", "alt"]
_NO_REACTOME = "No pathways were tested: run `varsleuth data fetch reactome`."


@dataclass(frozen=True)
class Reclassification:
    """The `variants` best first, the `counts` by class, the `genes` of the `high` variants, and
    the `pathways` of those genes (None without Reactome).
    """

    variants: pl.DataFrame
    high: pl.DataFrame
    counts: pl.DataFrame
    genes: pl.DataFrame
    pathways: pl.DataFrame | None
    notes: tuple[str, ...]

    def write(self, folder: StrPath) -> None:
        """Write each table as a TSV file of its name."""
        tables = {name: t for name, t in vars(self).items() if isinstance(t, pl.DataFrame)}
        with staged_folder(Path(folder)) as stage:
            for name, table in tables.items():
                write_tsv(table, stage / f"{name}.tsv")
        if self.pathways is None:
            Path(folder, "pathways.tsv").unlink(missing_ok=True)


def reclassify(
    clinvar: StrPath | None = None,
    *,
    genes: Sequence[str] = (),
    diseases: Sequence[str] = (),
    threshold: float = HIGH_PROBABILITY,
    model: str = "default",
    build: str | None = None,
    reference: StrPath | None = None,
    data: Data | None = None,
) -> Reclassification:
    """Score the uncertain and conflicting variants of a ClinVar VCF, or of the installed ClinVar.

    `genes` and `diseases` (ids, or parts of names) each keep the records that match any of them.
    The default model is calibrated on variants that were once uncertain and are now classified.
    """
    if not 0 < threshold < 1:
        raise InputError(f"The threshold is {threshold}. Give a probability above 0 and below 1.")
    data, given = data or open_data(), parse_build(build) if build else None
    scorer = Scorer(data, Path(reference) if reference else None, model, once_uncertain=True)
    wanted = _selection(_listed(genes), _listed(diseases), data)
    if clinvar is None:
        found = given or next((b for b in BUILDS[::-1] if data.find("clinvar", b)), "GRCh38")
        header, batches = Header(), data.view(ClinVar, found).batches()
    else:
        vcf = Vcf(clinvar)
        found = detect_build(vcf, data, given, scorer.fasta)
        header, batches = vcf.header, _file_batches(vcf, found)
    parts = [_assess(batch.filter(wanted), scorer, found, header) for batch in batches]
    if not any(len(census) for census, _ in parts):
        raise InputError("No ClinVar record matches. Check the file, --gene and --disease.")
    census, scored = (pl.concat(tables) for tables in zip(*parts, strict=True))
    return _summarise(census, scored, threshold, data)


def _listed(texts: Sequence[str]) -> list[str]:
    return [text.strip() for text in ([texts] if isinstance(texts, str) else texts)]


def _selection(genes: list[str], diseases: list[str], data: Data) -> pl.Expr:
    names = [name for text in genes for name in text.replace(",", " ").split()]
    ids = {name: data.view(Genes).resolve(name) for name in names}
    refuse([f"{quoted(name)} is no known gene." for name, found in ids.items() if found is None])
    conditions = [pl.col("gene_ids").list.contains(found) for found in ids.values()]
    wanted = pl.any_horizontal(conditions) if conditions else pl.lit(True)
    matches = [
        pl.col("disease_ids").list.eval(pl.element().str.to_uppercase()).list.contains(text.upper())
        | pl.col("diseases").list.join("|").str.contains(f"(?i){pl.escape_regex(text)}")
        for text in diseases
    ]
    return wanted & pl.any_horizontal(matches) if matches else wanted


def _file_batches(vcf: Vcf, build: Build) -> Iterator[pl.DataFrame]:
    """Yield the file's records, each with its INFO, which may hold predictors' scores."""
    from varsleuth.reference.importers.clinvar_file import ClinVarFile

    records = ClinVarFile(vcf.path, build).read(build)
    for calls in vcf.batches():
        alleles = calls.alleles.filter(kind="small").drop("allele_id", "chrom")
        ids = pl.col("vcf_id").cast(pl.UInt32, strict=False)
        yield alleles.with_columns(clinvar_id=ids).join(
            records, [*_SITE, "clinvar_id"], nulls_equal=True
        )


def _assess(
    records: pl.DataFrame, scorer: Scorer, build: Build, header: Header
) -> tuple[pl.DataFrame, pl.DataFrame]:
    """Return each record's `class` and whether it has `all_calls`; and the open ones, scored."""
    kind = pl.col("clinvar").str.strip_prefix("likely_").fill_null("other").cast(pl.Enum(_CLASSES))
    records = records.with_row_index("allele_id").with_columns(
        kind.alias("class"), kind=pl.lit("small")
    )
    evidence = gather(records, scorer.data, build, header)
    complete = pl.all_horizontal(
        pl.col(c).is_not_null() if c in evidence else False for c in CALL_COLUMNS
    )
    census = records.select("class").hstack(
        evidence.with_columns(all_calls=complete)[["all_calls"]]
    )
    unsettled = records.filter(pl.col("class").is_in(_OPEN))
    own_gene = pl.col("gene_ids").list.contains(pl.col("gene_id")).fill_null(False)
    rows = (
        unsettled.join(scorer.alleles(unsettled, build, header), "allele_id")
        .sort(own_gene, "pathogenicity", "gene_id")
        .unique("allele_id", keep="last")
    )
    chrom = pl.lit(pl.Series("chrom", CONTIG_NAMES)).gather(pl.col("contig") - 1)
    kept = "clinvar_id", "class", "stars", "gene_id", *VERDICT, "diseases"
    return census, rows.select(chrom, *_SITE[1:], *kept)


def _summarise(
    census: pl.DataFrame, scored: pl.DataFrame, threshold: float, data: Data
) -> Reclassification:
    chance = pl.col("pathogenicity")
    variants = scored.sort(chance, *_SITE[1:], descending=[True, *[False] * 3], nulls_last=True)
    outcomes = {
        "scored": chance.count(),
        "over_half": (chance > 0.5).sum(),
        "high": (chance >= threshold).sum(),
    }
    counts = (
        census.group_by("class")
        .agg(records=pl.len(), all_eight_calls=pl.sum("all_calls"))
        .join(variants.group_by("class").agg(**outcomes), "class", "left")
        .sort("class")
    )
    tested = variants.drop_nulls("pathogenicity").group_by("gene", "gene_id").agg(**outcomes)
    genes = tested.filter(pl.col("high") > 0).sort("high", "gene", descending=[True, False])
    pathways, notes = None, [CAVEAT]
    if data.find("reactome"):
        pathways = enriched_pathways(genes["gene_id"], tested["gene_id"], data)
    else:
        notes.append(_NO_REACTOME)
    notes += [
        f"Not scored ({count:,}): {note}."
        for note, count in variants["note"].drop_nulls().value_counts(sort=True).rows()
    ]
    high = variants.filter(chance >= threshold)
    return Reclassification(variants, high, counts, genes, pathways, tuple(notes))
