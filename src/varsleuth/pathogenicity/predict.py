"""From each possible outcome of an allele to one verdict for the allele and gene."""

from typing import Any, NamedTuple

import numpy as np
import polars as pl
from numpy.typing import NDArray

from varsleuth.annotate.terms import TERMS, Term
from varsleuth.genome import Build
from varsleuth.pathogenicity.additive import Floats, probability
from varsleuth.pathogenicity.features import GROUPS
from varsleuth.pathogenicity.meta import SPLICING, damage_scores
from varsleuth.pathogenicity.models import AlleleModels, Scale, stored_models
from varsleuth.reference.pack import Data
from varsleuth.reference.ragged import Ints

TRUNCATING = TERMS[: Term.START_LOST + 1]
ALTERING = TERMS[: Term.MISSENSE + 1]

#: An allele with this chance of altering the protein is never shown as silent.
_FAIR_CHANCE = 0.1
#: From this SpliceAI score on, an allele is at least as suspect as a silent one would be there.
_MAY_SPLICE = 0.1
#: These score no other consequence, but may have scored another transcript: hence finite odds.
_MISSENSE_SCORES = (
    "score_alphamissense",
    "score_revel",
    "score_polyphen2_hvar",
    "call_polyphen2_hvar",
)
_MISSENSE_ODDS = 50
_TERM_BITS, _GENE_BITS = 5, 27
#: Of a long substitution, so many residues after the first are scored.
_MOST_RESIDUES = 20


class _Verdicts(NamedTuple):
    """Log-odds for each outcome."""

    builtin: Floats
    pathogenicity: Floats
    effect: Floats


def predict(
    outcomes: pl.DataFrame, data: Data, build: Build, *, once_uncertain: bool = False
) -> pl.DataFrame:
    """Return one row an allele and gene, in order, from outcomes joined with their evidence.

    A row has the columns of the outcome to show, and these over all outcomes:

    - `consequence_p`, `p_truncating`, `p_missense`, `p_altering`, and `alternatives` if in doubt.
    - `builtin` and `pathogenicity`: the probability without and with other predictors' scores,
      among variants that laboratories have classified, or that were `once_uncertain`.
    - `effect`: the log likelihood ratio of a pathogenic allele to a healthy person's rare one.
    """
    models, outcomes = data.view(stored_models), _weigh_missense(outcomes)
    rows = models.features.describe(outcomes)
    verdicts = _judge(models, outcomes, rows, "uncertain" if once_uncertain else "classified")
    pair = outcomes["allele_id"].to_numpy().astype(np.uint64) << _GENE_BITS
    pair |= outcomes["gene_id"].rank("dense").to_numpy()
    terms = rows["term"].to_numpy()
    order = np.argsort(pair << _TERM_BITS | terms, kind="stable")
    options = _Options(pair[order], terms[order], outcomes["outcome_p"].to_numpy()[order])
    shown = options.shown()
    return outcomes[order[shown]].with_columns(
        consequence_p=options.term_chance[shown],
        alternatives=options.alternatives(),
        p_truncating=options.mean(options.terms < len(TRUNCATING)),
        p_missense=options.mean(options.terms == Term.MISSENSE),
        p_altering=options.altering,
        builtin=options.mean(probability(verdicts.builtin[order])),
        pathogenicity=options.mean(probability(verdicts.pathogenicity[order])),
        effect=np.log(options.mean(np.exp(verdicts.effect[order]))),
    )


def _weigh_missense(outcomes: pl.DataFrame) -> pl.DataFrame:
    """Favour the missense outcome of an allele that a predictor of missense alone has scored."""
    if not (columns := [name for name in _MISSENSE_SCORES if name in outcomes]):
        return outcomes
    scored = pl.any_horizontal(pl.col(columns).is_not_null())
    favoured = scored & (pl.col("consequence") == TERMS[Term.MISSENSE])
    weight = pl.col("outcome_p") * (1 + favoured * (_MISSENSE_ODDS - 1))
    total = weight.sum().over("allele_id", "gene_id")
    return outcomes.with_columns(outcome_p=(weight / total).cast(pl.Float32))


def _judge(
    models: AlleleModels, outcomes: pl.DataFrame, rows: pl.DataFrame, scale: Scale
) -> _Verdicts:
    scores = damage_scores(outcomes)
    verdicts = np.full((len(_Verdicts._fields), len(rows)), -np.inf, np.float32)

    def consider(group: str, places: Ints, part: pl.DataFrame, given: pl.DataFrame) -> None:
        """Raise the verdicts at `places` to those of `part`."""
        if len(places):
            own = models.builtin(group, part)
            ratios = models.combined(group, part, own, given[places] if given.width else given)
            scales: tuple[Scale, ...] = (scale, scale, "effect")
            for verdict, values, to in zip(verdicts, (own, ratios, ratios), scales, strict=True):
                verdict[places] = np.maximum(
                    verdict[places], models.rescale(group, part, values, to)
                )

    for group, (first, last) in GROUPS.items():
        member = rows["term"].is_between(first, last)
        consider(group, member.arg_true().to_numpy(), rows.filter(member), scores)
    for later in _later_residues(outcomes):
        consider("missense", later["index"].to_numpy(), models.features.describe(later), scores)
    if SPLICING in scores:
        exonic = rows["term"].is_between(Term.INSERTION, Term.MISSENSE)
        places = (exonic & (scores[SPLICING] >= _MAY_SPLICE)).arg_true().to_numpy()
        unaided = verdicts[0, places]
        silent = rows[places].with_columns(kind=pl.lit(Term.SYNONYMOUS.value, pl.UInt8))
        consider("silent", places, silent, scores.select(SPLICING))
        verdicts[0, places] = unaided
    return _Verdicts(*verdicts)


def _later_residues(outcomes: pl.DataFrame) -> list[pl.DataFrame]:
    """Return the second, third and further residues that missense outcomes change, by `index`."""
    letters = pl.col("aa_ref", "aa_alt")
    several = (pl.col("aa_alt").str.len_bytes() > 1) & (
        pl.col("consequence") == TERMS[Term.MISSENSE]
    )
    rest = outcomes.with_row_index().filter(several)
    found: list[pl.DataFrame] = []
    while len(rest) and len(found) < _MOST_RESIDUES:
        rest = rest.with_columns(letters.str.slice(1), pl.col("residue") + 1)
        found.append(rest.filter(pl.col("aa_ref").str.head(1) != pl.col("aa_alt").str.head(1)))
        rest = rest.filter(several)
    return found


class _Options:
    """Outcomes sorted by allele and gene (`pairs`) and then by term, with their chances."""

    def __init__(self, pairs: NDArray[Any], terms: Ints, chances: Floats) -> None:
        self.terms, self._chances = terms, chances
        self._new_pair = np.diff(pairs, prepend=pairs[:1] + 1) != 0
        self._new_term = self._new_pair | (np.diff(terms, prepend=0) != 0)
        self._pair, term = np.cumsum(self._new_pair) - 1, np.cumsum(self._new_term) - 1
        self.term_chance = np.bincount(term, chances).astype(np.float32).clip(max=1)[term]
        self._totals = np.bincount(self._pair, chances)
        self.altering = self.mean(terms < len(ALTERING))

    def mean(self, values: NDArray[Any]) -> Floats:
        """Return the expectation of a value for each pair."""
        return (np.bincount(self._pair, values * self._chances) / self._totals).astype(np.float32)

    def shown(self) -> Ints:
        """Return each pair's likeliest outcome of its likeliest term, an altering one if fair."""
        preferred = (self.terms < len(ALTERING)) & (self.altering[self._pair] >= _FAIR_CHANCE)
        merit = 2.0 * preferred + self.term_chance + self._chances / 1000
        best = np.flatnonzero(
            merit == np.maximum.reduceat(merit, np.flatnonzero(self._new_pair))[self._pair]
        )
        return best.compress(np.diff(self._pair[best], prepend=-1) > 0)

    def alternatives(self) -> pl.Series:
        """Return each pair's terms with their chances, or null where it has only one."""
        listed = self._new_term & (np.bincount(self._pair, self._new_term) > 1)[self._pair]
        chance = pl.Series(self.term_chance[listed].clip(0.01, 0.99)).round(2)
        entries = pl.select(
            pair=self._pair[listed],
            text=pl.format("{} {}", pl.Series(TERMS).gather(self.terms[listed]), chance),
        )
        texts = entries.group_by("pair", maintain_order=True).agg(pl.col("text").str.join(", "))
        return (
            pl.Series(dtype=pl.String)
            .clear(len(self._totals))
            .scatter(texts["pair"], texts["text"])
        )
