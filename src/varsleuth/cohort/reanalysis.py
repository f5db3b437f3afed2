"""The genes that deserve another look, given an earlier ranking of the same patient."""

from collections.abc import Iterator, Sequence
from typing import Any

import polars as pl

from varsleuth.cohort.changes import Change, changes_between
from varsleuth.errors import InputError
from varsleuth.outputs.ledger import REASONS
from varsleuth.outputs.result import Result
from varsleuth.outputs.words import frequency, plain
from varsleuth.ranking.patient import EVIDENCE
from varsleuth.reference.clinvar import PATHOGENIC

#: A gene is worth a look if it is now among this many, with at least this probability.
BEST_GENES, LEAST_PROBABILITY = 10, 0.01
#: It has risen if its odds have grown by this factor.
RISE = 2.0
#: A term of the score is named as a cause from this gain in log-odds up.
_LEAST_GAIN = 0.3

FLAGS = pl.Schema(
    {
        "gene": pl.String(),
        "change": pl.String(),
        "rank": pl.UInt32(),
        "earlier_rank": pl.UInt32(),
        "probability": pl.Float64(),
        "earlier_probability": pl.Float64(),
        "alleles": pl.List(pl.String()),
        "inheritance": pl.String(),
        "disease": pl.String(),
        "disease_name": pl.String(),
        "why": pl.List(pl.String()),
        "cause": pl.List(pl.String()),
        "gene_id": pl.UInt32(),
    }
)

_Row = dict[str, Any]
#: A sentence on what is different, and the term of the score that it belongs to.
_Reason = tuple[str, str]


def flag_genes(earlier: Result, later: Result) -> pl.DataFrame:
    """Return `FLAGS`: each leading gene that is new, has risen, or has news of its own."""
    models = [run.summary["options"]["model"] for run in (earlier, later)]
    if models[0] != models[1]:
        raise InputError(
            f"The runs used the models {models[0]} and {models[1]}, whose probabilities cannot be "
            f"compared. Rank again with --model {models[0]}."
        )
    leading = later.genes.head(BEST_GENES).filter(pl.col("probability") >= LEAST_PROBABILITY)
    changes = changes_between(earlier, later)
    flags = (_flag(gene, earlier, later, changes) for gene in leading.to_dicts())
    return pl.DataFrame(list(filter(None, flags)), FLAGS)


def _flag(gene: _Row, earlier: Result, later: Result, changes: Sequence[Change]) -> _Row | None:
    was = next(earlier.genes.filter(gene_id=gene["gene_id"]).iter_rows(named=True), None)
    alleles = later.variants.filter(rank=gene["candidate"]).to_dicts()
    known = earlier.variants.filter(gene_id=gene["gene_id"])
    # Places on two builds cannot be compared, so there the protein's and transcript's changes are.
    same = "key" if earlier.summary["build"] == later.summary["build"] else "hgvs_c"
    pairs = [
        (next(known.filter(pl.col(same).eq_missing(now[same])).iter_rows(named=True), None), now)
        for now in alleles
    ]
    unseen = [_unseen(now, earlier) for then, now in pairs if then is None]
    news = list(_news(was, gene, pairs))
    if was is None or unseen:
        change, reasons = "new", unseen
    else:
        risen = _odds(gene["probability"]) >= RISE * _odds(was["probability"])
        if not risen and not news:
            return None
        change, reasons = "risen" if risen else "new evidence", [*news, *_gains(pairs)]
    return gene | {
        "change": change,
        "earlier_rank": was and was["rank"],
        "earlier_probability": was and was["probability"],
        "why": list(dict.fromkeys(text for text, _ in reasons)) or [_unexplained(gene)],
        "cause": _causes(reasons, changes),
    }


def _odds(probability: float) -> float:
    return probability / max(1 - probability, 1e-12)


def _unseen(allele: _Row, earlier: Result) -> _Reason:
    reason = earlier.set_aside.filter(key=allele["key"])["reason"].first()
    fate = f"was set aside, as one that {REASONS[str(reason)]}" if reason else "was not ranked here"
    return f"{allele['chrom']}:{allele['pos']} {fate}", "ranked"


def _news(was: _Row | None, gene: _Row, pairs: list[tuple[_Row | None, _Row]]) -> Iterator[_Reason]:
    """Yield what a reviewer should hear of even where the gene already led."""
    if was and was["disease"] is None and gene["disease"] is not None:
        yield f"now explained by a known disease, {gene['disease_name']}", "prior"
    for then, now in pairs:
        if then and then["clinvar"] not in PATHOGENIC and now["clinvar"] in PATHOGENIC:
            yield (
                f"ClinVar: {plain(then['clinvar'] or 'absent')} to {plain(now['clinvar'])}",
                "clinvar",
            )


def _gains(pairs: list[tuple[Any, _Row]]) -> Iterator[_Reason]:
    """Yield the terms of the score that grew, the largest first, and the facts behind them."""
    then, now = max(pairs, key=lambda pair: pair[0]["score"])
    terms = [name for name in now if name.startswith(EVIDENCE) and name in then]
    gains = {name.removeprefix(EVIDENCE): now[name] - then[name] for name in terms}
    for term in sorted(gains, key=gains.__getitem__, reverse=True):
        if gains[term] >= _LEAST_GAIN:
            yield f"{plain(term)} {gains[term]:+.1f}", term
    for then, now in pairs:
        if gains.get("rarity", 0) >= _LEAST_GAIN and then["frequency"] != now["frequency"]:
            yield (
                f"frequency: {frequency(then['frequency'])} to {frequency(now['frequency'])}",
                "rarity",
            )
        if then["consequence"] != now["consequence"]:
            yield f"{plain(then['consequence'])} is now {plain(now['consequence'])}", "allele"


def _unexplained(gene: _Row) -> str:
    has_terms = any(name.startswith(EVIDENCE) for name in gene)
    return (
        "its rivals fell, or it gained a little in several ways" if has_terms else "a higher score"
    )


def _causes(reasons: Sequence[_Reason], changes: Sequence[Change]) -> list[str]:
    """Name the changes that feed the terms that grew, or all of them where no term stands out."""
    feeding = [change for _, term in reasons for change in changes if change.feeds(term)]
    texts = [change.text for change in feeding or changes]
    return list(dict.fromkeys(texts)) or ["none on record: perhaps the VCF's calls or annotations"]
