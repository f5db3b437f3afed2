"""DeepPVP's own interface: a score for every variant given, and combinations of them."""

from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

import polars as pl

from varsleuth.annotate.build import detect_build
from varsleuth.annotate.evidence import gather
from varsleuth.annotate.nearest import nearest_genes
from varsleuth.api.choices import Choices, read_choices
from varsleuth.api.prepare import prepare
from varsleuth.errors import InputError
from varsleuth.files import StrPath
from varsleuth.genome import Build, parse_build
from varsleuth.inheritance.family import Family
from varsleuth.inputs.case import Case, Terms, disease_id, read_case
from varsleuth.inputs.problems import Problems
from varsleuth.inputs.vcf.reader import Vcf
from varsleuth.inputs.vcf.schema import REASONS
from varsleuth.outputs.pvp import PvpResult
from varsleuth.phenotype.cross_species import Species
from varsleuth.ranking.deeppvp.classifiers import FOREST, NETWORK, read_classifier
from varsleuth.ranking.deeppvp.features import FAR_FROM_EXONS, REAL_SCORES, real_scores, with_scores
from varsleuth.ranking.deeppvp.model import COMMON, Scorer, candidates_among, stand_in_notes
from varsleuth.ranking.deeppvp.query import Query, disease_modes, mode_named
from varsleuth.ranking.deeppvp.spans import with_span_scores
from varsleuth.ranking.models import model_named
from varsleuth.ranking.oligogenic import MOST_VARIANTS, best_combinations
from varsleuth.ranking.order import members, rank_candidates, with_inheritance
from varsleuth.ranking.patient import Patient, Scores
from varsleuth.reference.network import Network
from varsleuth.reference.pack import Data, open_data

MOST_COMBINATIONS = 100_000

_CALL = ("key", "chrom", "vcf_pos", "vcf_ref", "vcf_alt", "genotype", "homozygous")
_EVIDENCE = ("gene_id", "gene", "frequency", *REAL_SCORES, "stand_in")


def pvp(
    vcf: StrPath,
    phenotypes: Terms = (),
    *,
    omim: str | None = None,
    json: StrPath | None = None,
    inh: str | None = None,
    species: Species = "all",
    digenic: bool = False,
    trigenic: bool = False,
    oligogenic: bool = False,
    combination: int = 1000,
    ngenes: int = 4,
    model: str = NETWORK,
    weights: StrPath | None = None,
    sample: str | None = None,
    build: str | None = None,
    reference: StrPath | None = None,
    data: Data | None = None,
) -> PvpResult:
    """Score every allele that a sample carries. Arguments are the options of `varsleuth pvp`."""
    data = data or open_data()
    wanted = {
        "digenic": digenic and 2,
        "trigenic": trigenic and 3,
        "oligogenic": oligogenic and ngenes,
    }
    sizes = {kind: size for kind, size in wanted.items() if size}
    problems = _limits(combination, ngenes, model, species)
    with problems.gather():
        case, mode = _phenotype(data, phenotypes, omim, json)
        choices = read_choices(data, model=model, inheritance=inh or mode, weights=weights)
    with problems.gather():
        file = Vcf(vcf)
        family = Family.alone(file.sample(sample))
    problems.refuse()
    network = data.view(Network) if sizes else None
    query = Query.of(data, case.terms, species)
    fasta = Path(reference) if reference else None
    found = detect_build(file, data, parse_build(build) if build else None, fasta)

    variants, notes = _Run(file, family, data, found, fasta).score(case, query, choices)
    combinations = {
        kind: best_combinations(variants, network.edges, size, combination)
        for kind, size in sizes.items()
        if network
    }
    return PvpResult(variants, combinations, sizes, (*case.notes, *notes))


def _limits(combination: int, ngenes: int, model: str, species: Species) -> Problems:
    problems = Problems()
    if not 1 <= combination <= MOST_COMBINATIONS:
        problems.append(f"--combination is {combination}. Give 1 to {MOST_COMBINATIONS:,}.")
    if not 2 <= ngenes <= MOST_VARIANTS:
        problems.append(f"--ngenes is {ngenes}. Give 2 to {MOST_VARIANTS}.")
    if species != "all" and model not in (NETWORK, FOREST):
        problems.append(f"--human and --sp need --model {NETWORK} or {FOREST}.")
    return problems


def _phenotype(
    data: Data, phenotypes: Terms, omim: str | None, json: StrPath | None
) -> tuple[Case, str | None]:
    """Read the first source given, and the mode that it implies."""
    if phenotypes:
        case, mode = read_case(data, hpo=phenotypes), None
    elif omim:
        case, mode = read_case(data, disease=omim), data.view(disease_modes).get(disease_id(omim))
    else:
        case, mode = read_case(data, case=json), None
    if sum(map(bool, (phenotypes, omim, json))) > 1:
        note = "Only the first of --phenotypes, --omim and --json, in that order, was used."
        case = replace(case, notes=(*case.notes, note))
    return case, mode


class _Run:
    """One sample's alleles: those in or beside exons through the pipeline, and then the rest."""

    def __init__(
        self, vcf: Vcf, family: Family, data: Data, build: Build, fasta: Path | None
    ) -> None:
        self._vcf, self._family, self._data = vcf, family, data
        self._build, self._fasta = build, fasta
        self._set_aside: list[pl.Series] = []

    def score(self, case: Case, query: Query, choices: Choices) -> tuple[pl.DataFrame, list[str]]:
        """Return the alleles, best first, and notes on them."""
        scorer = None
        if choices.model in (NETWORK, FOREST):
            classifier = read_classifier(choices.model, choices.settings.weights)
            scorer = Scorer(classifier, query, mode_named(choices.settings.inheritance))
        patient = prepare([self._vcf], self._family, self._data, self._build, self._fasta).patient
        near = [_near_exons(patient, case, choices, scorer)] if len(patient.alleles) else []
        done = pl.concat([pl.Series(dtype=pl.UInt64), *(part["key"] for part in near)])
        far = pl.concat(self._far_from_exons(done)).unique("key", keep="first")
        odds = scorer.variants(far).cast(pl.Float64).exp() if scorer else pl.lit(0.0)
        both = pl.concat([*near, far.with_columns(score=odds / (1 + odds))], how="vertical_relaxed")
        if both.is_empty():
            raise InputError(
                f"{self._family.proband} carries no allele that can be scored. Check the sample "
                "and the file."
            )
        variants = query.beside(both).sort(-pl.col("score"), "key")
        return variants, [*self._notes(variants, scorer is not None)]

    def _far_from_exons(self, done: pl.Series) -> Iterator[pl.DataFrame]:
        """Yield the alleles not yet `done`, each under its nearest gene."""
        data, build = self._data, self._build
        for calls in self._vcf.batches(self._family.samples):
            self._set_aside.append(calls.set_aside["reason"])
            rest = _with_calls(calls.alleles, calls.genotypes)
            rest = rest.filter(~pl.col("key").is_in(done.implode()))
            evidence = gather(rest.filter(kind="small"), data, build, self._vcf.header)
            rest = with_span_scores(rest.join(evidence, on="allele_id", how="left"), data, build)
            rest = rest.with_columns(*nearest_genes(rest, data, build), *real_scores(rest))
            yield rest.with_columns(stand_in=FAR_FROM_EXONS).select(*_CALL, *_EVIDENCE)

    def _notes(self, variants: pl.DataFrame, is_deeppvp: bool) -> Iterator[str]:
        yield from stand_in_notes(variants)
        for reason, count in pl.concat(self._set_aside).value_counts(sort=True).iter_rows():
            yield f"Not scored: {count:,} where the allele {REASONS[reason]}."
        if is_deeppvp and (common := variants.filter(COMMON).height):
            yield (
                f"{common:,} alleles are above 1% in a population, and DeepPVP ignores frequency. "
                "Remove them first, or use `varsleuth rank --model deeppvp`, which does."
            )


def _with_calls(alleles: pl.DataFrame, genotypes: pl.DataFrame) -> pl.DataFrame:
    calls = genotypes.select(
        "allele_id", "genotype", homozygous=pl.col("copies") >= pl.col("ploidy")
    )
    return alleles.join(calls, on="allele_id")


def _near_exons(
    patient: Patient, case: Case, choices: Choices, scorer: Scorer | None
) -> pl.DataFrame:
    """Give each allele the probability of its best candidate, or 0 if the model has none for it."""
    if scorer:
        candidates, alleles = candidates_among(patient.alleles, patient)
        scores = Scores(scorer.candidates(candidates, alleles))
    else:
        alleles = with_scores(patient.alleles, patient.data)
        scores = model_named(choices.model)(patient, case, choices.settings)
        scores = with_inheritance(scores, choices.settings.inheritance, alleles)
    ranked = members(rank_candidates(scores, alleles.select("allele_id", "key").unique()))
    best = ranked.group_by("allele_id", "gene_id").agg(score=pl.max("probability"))
    return (
        _with_calls(alleles, patient.genotypes)
        .join(best, on=["allele_id", "gene_id"], how="left")
        .select(*_CALL, *_EVIDENCE, pl.col("score").fill_null(0.0))
        .sort(-pl.col("score"), "gene_id")
        .unique("key", keep="first")
    )
