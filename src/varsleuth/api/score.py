"""Consequence and pathogenicity of variants, with no phenotype or genotype."""

import os
import re
import warnings
from collections import Counter
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from functools import partial
from itertools import chain
from pathlib import Path

import polars as pl

from varsleuth.annotate.build import detect_build
from varsleuth.annotate.consequence import annotate
from varsleuth.annotate.evidence import gather
from varsleuth.annotate.normalise import normalise
from varsleuth.api.assess import assess_structural
from varsleuth.errors import InputError
from varsleuth.files import StrPath
from varsleuth.genome import Build, parse_build
from varsleuth.inputs.text import quoted
from varsleuth.inputs.vcf.header import Header
from varsleuth.inputs.vcf.reader import Vcf
from varsleuth.inputs.vcf.schema import REASONS
from varsleuth.pathogenicity.amazonforest import CALL_COLUMNS, check_annotated, score_calls
from varsleuth.pathogenicity.predict import predict
from varsleuth.reference.pack import Data, open_data

MODELS = ("default", "amazonforest")
#: What is said of each allele and gene, after the allele's own columns.
VERDICT = pl.Schema(
    {
        "gene": pl.String,
        "transcript": pl.String,
        "consequence": pl.String,
        "hgvs_c": pl.String,
        "hgvs_p": pl.String,
        "pathogenicity": pl.Float32,
        "builtin": pl.Float32,
        "outcome_p": pl.Float32,
        "alternatives": pl.String,
        "note": pl.String,
    }
)
COLUMNS = ("chrom", "pos", "ref", "alt", *VERDICT)
REF_CONFLICT = "REF contradicts the reference"
NO_CALL = "lacks one of AmazonForest's eight calls"
_NO_GENE, _REPEAT = "in no gene", "a repeat allele"
_FIRST_PART, _PART = 1000, 50_000
_FILE_NAME = re.compile(r"[/\\].*[a-z]{3}|\.(vcf|bcf|b?gz|txt|tsv|csv)$", re.IGNORECASE)


def score(
    variants: StrPath | Sequence[str],
    *,
    build: str | None = None,
    reference: StrPath | None = None,
    model: str = "default",
    forest: StrPath | None = None,
    data: Data | None = None,
) -> pl.DataFrame:
    """Return one row an allele and gene, for a VCF file or for variants given as text.

    Text is a position (`10:121496701:T:G`), an rsID, HGVS, or a gene and protein change
    (`APP R328W`). A row with no `pathogenicity` has a `note` that says why, and a warning counts
    any alleles that have no row.
    """
    scorer = Scorer(data or open_data(), Path(reference) if reference else None, model, forest)
    given = parse_build(build) if build else None
    if not (path := vcf_path(variants)):
        return scorer.queries([variants] if isinstance(variants, str) else variants, given)  # type: ignore[arg-type]
    table = pl.concat(rows.select(COLUMNS) for rows in scorer.batches(Vcf(path), given))
    for note in scorer.left_out():
        warnings.warn(note, stacklevel=2)
    return table


def vcf_path(variants: StrPath | Sequence[str]) -> Path | None:
    """Return the file that is meant, or None for variants as text."""
    if isinstance(variants, os.PathLike):
        return Path(variants)
    texts = [variants] if isinstance(variants, str) else variants
    files = [text for text in texts if os.path.exists(text) or _FILE_NAME.search(text)]  # noqa: PTH110
    if not texts or (files and len(texts) > 1):
        raise InputError("Give one VCF file, or one or more variants.")
    return Path(files[0]) if files else None


@dataclass
class Scorer:
    """Scores alleles with one model, and keeps count of those that it could not."""

    data: Data
    fasta: Path | None = None
    model: str = "default"
    forest: StrPath | None = None
    once_uncertain: bool = False
    _set_aside: Counter[str] = field(default_factory=Counter)
    _unscored: Counter[str] = field(default_factory=Counter)
    _first: dict[str, str] = field(default_factory=dict)

    def __post_init__(self) -> None:
        if self.model not in MODELS:
            raise InputError(f"Unknown model {quoted(self.model)}. Use {' or '.join(MODELS)}.")
        if self.forest and self.model != "amazonforest":
            raise InputError("A forest is for AmazonForest. Add --model amazonforest.")

    def batches(self, vcf: Vcf, given: Build | None) -> Iterator[pl.DataFrame]:
        """Yield `COLUMNS`, `line`, `alt_index` and `alt_count` for every ALT, in file order."""
        build = detect_build(vcf, self.data, given, self.fasta)
        score_part = partial(self._as_written, build=build, header=vcf.header)
        with ThreadPoolExecutor(pl.thread_pool_size()) as pool:
            for calls in vcf.batches():
                self._set_aside.update(dict(calls.set_aside["reason"].value_counts().rows()))
                # The first part, alone, loads the tables that the others share.
                first = score_part(calls.alleles.head(_FIRST_PART))
                rest = calls.alleles.slice(_FIRST_PART).iter_slices(_PART)
                for rows in chain([first], pool.map(score_part, rest)):
                    self._count_unscored(rows)
                    yield rows

    def _as_written(self, alleles: pl.DataFrame, build: Build, header: Header) -> pl.DataFrame:
        written = alleles.select(
            "allele_id", "chrom", "line", "alt_index", "alt_count",
            pos="vcf_pos", ref="vcf_ref", alt="vcf_alt",
        )  # fmt: skip
        verdicts = self.alleles(alleles, build, header)
        return written.join(verdicts, "allele_id", maintain_order="left_right")

    def queries(
        self, texts: Sequence[str], given: Build | None, *, with_evidence: bool = False
    ) -> pl.DataFrame:
        """Return `query`, `build`, `COLUMNS` and, if asked, `gather`'s for variants as text."""
        from varsleuth.annotate.queries import read_queries
        from varsleuth.annotate.resolve import as_written

        alleles, build = read_queries(texts, self.data, given, self.fasta)
        small = normalise(alleles.drop("gene_id", "aa_alt"), self.data, build, self.fasta)
        outcomes = as_written(annotate(small, self.data, build, self.fasta), alleles)
        evidence = gather(small, self.data, build, outcomes=outcomes, fasta=self.fasta)
        verdicts = _with_every_allele(small, self._judge(outcomes, evidence, build))
        rows = alleles.rename({"gene_id": "named"}).join(
            verdicts, "allele_id", maintain_order="left"
        )
        named = pl.col("gene_id").eq_missing(pl.col("named"))
        rows = rows.filter(named | ~named.any().over("allele_id"))
        if len(wrong := rows.filter(note=REF_CONFLICT).unique("query", maintain_order=True)):
            raise InputError(
                *(
                    f"{quoted(query)}: REF {ref} contradicts {gene} ({transcript}) on {build}. "
                    "Check the build, the position and the strand."
                    for query, ref, gene, transcript in wrong[
                        "query", "ref", "gene", "transcript"
                    ].rows()
                )
            )
        possible = pl.when(pl.col("share") < 1).then(
            pl.lit("one allele that could make this change")
        )
        rows = rows.with_columns(note=pl.coalesce("note", possible))
        known = evidence.columns[1:] if with_evidence else []
        return rows.join(evidence, "allele_id", maintain_order="left").select(
            "query", pl.lit(build).alias("build"), *COLUMNS, *known
        )

    def alleles(self, alleles: pl.DataFrame, build: Build, header: Header) -> pl.DataFrame:
        """Return `allele_id`, `gene_id` and `VERDICT` for a VCF's alleles, a row or more each."""
        small = normalise(alleles.filter(kind="small"), self.data, build, self.fasta)
        outcomes = annotate(small, self.data, build, self.fasta, header)
        evidence = gather(small, self.data, build, header, fasta=self.fasta)
        parts = [self._judge(outcomes, evidence, build)]
        if len(small) < len(alleles):
            parts.append(self._structural(alleles, build))
        return _with_every_allele(alleles, pl.concat(parts, how="diagonal_relaxed"))

    def _judge(self, outcomes: pl.DataFrame, evidence: pl.DataFrame, build: Build) -> pl.DataFrame:
        scores = evidence.select("allele_id", "^(score|call)_.*$")
        if scores.width > 1:
            outcomes = outcomes.join(scores, "allele_id")
        rows = predict(outcomes, self.data, build, once_uncertain=self.once_uncertain)
        note: pl.Expr = pl.when("ref_conflict").then(pl.lit(REF_CONFLICT))
        if self.model == "amazonforest":
            check_annotated(scores)
            rows = rows.with_columns(pathogenicity=score_calls(rows[CALL_COLUMNS], self.forest))
            note = note.fill_null(pl.when(pl.col("pathogenicity").is_null()).then(pl.lit(NO_CALL)))
        sound = pl.when(~pl.col("ref_conflict")).then(pl.col("pathogenicity", "builtin"))
        return rows.with_columns(sound, note=note).select("allele_id", "gene_id", *VERDICT)

    def _structural(self, alleles: pl.DataFrame, build: Build) -> pl.DataFrame:
        rows = assess_structural(alleles, self.data, build)
        if self.model == "amazonforest":
            rows = rows.with_columns(pathogenicity=None, note=pl.lit(NO_CALL))
        return rows.select("allele_id", "gene_id", *(name for name in VERDICT if name in rows))

    def _count_unscored(self, rows: pl.DataFrame) -> None:
        unscored = rows.filter(pl.col("note").is_in([REF_CONFLICT, NO_CALL]))
        for (note,), part in unscored.group_by("note"):
            self._unscored[str(note)] += part["allele_id"].n_unique()
            first = "{}:{} {:.20}>{:.20}, line {}".format(*part[*COLUMNS[:4], "line"].row(0))
            self._first.setdefault(str(note), first)

    def left_out(self) -> list[str]:
        """Return a sentence for each reason why alleles of a VCF got no row."""
        return [
            f"Left out ({n:,}): each allele that {REASONS[r]}." for r, n in self._set_aside.items()
        ]

    def notes(self) -> list[str]:
        """Return `left_out`, and a sentence for each fault that left alleles without a score."""
        return self.left_out() + [
            f"Not scored ({count:,}): {note}. The first is {self._first[note]}."
            for note, count in self._unscored.items()
        ]


def _with_every_allele(alleles: pl.DataFrame, verdicts: pl.DataFrame) -> pl.DataFrame:
    """Add a row for each allele that has none."""
    rest = alleles.filter(~pl.col("allele_id").is_in(verdicts["allele_id"].implode()))
    kind = pl.col("kind") if "kind" in rest else pl.lit("small")
    added = rest.select(
        "allele_id",
        consequence=pl.when(kind == "small").then(pl.lit("intergenic_variant")),
        note=pl.when(kind == "STR").then(pl.lit(_REPEAT)).otherwise(pl.lit(_NO_GENE)),
    )
    return pl.concat([verdicts, added], how="diagonal_relaxed")
