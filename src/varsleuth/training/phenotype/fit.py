"""Fitting the phenotype model's weights, so that each case's gene beats its rivals."""

import math
from collections.abc import Sequence
from itertools import combinations

import numpy as np
from scipy.optimize import minimize
from scipy.special import softmax

from varsleuth.errors import InputError
from varsleuth.phenotype.evidence import EXPLANATIONS, LINK_TRAITS, SIZE, TERM_TRAITS
from varsleuth.phenotype.fit import emphasis, gated, log_sum_exp
from varsleuth.phenotype.indirect import OPTIONAL_KINDS, sources_key
from varsleuth.phenotype.weights import AXES, FitWeights, Weights, shipped_weights
from varsleuth.reference.sparse import Floats
from varsleuth.training.folds import FOLDS, fold_of
from varsleuth.training.phenotype.examples import Example

FEWEST_GENES = 50
#: The chance of naming the gene of a patient whose disease is not yet described. Counting it
#: keeps those patients from dragging the weights towards explaining everything.
BLIND_GUESS = 1e-4
#: Weights are drawn towards where they start as if by this many cases.
_RIDGE = 5.0
#: Indirect evidence is for patients whom no known disease explains, so the others count this much.
_EXPLAINED_WEIGHT = 0.1
_STEPS = 40
_BATCH = 64


def fit_weights(examples: Sequence[Example]) -> Weights:
    """Fit all weights. Those for sources that the examples lack stay as they were shipped."""
    genes = len({example.gene_id for example in examples})
    if genes < FEWEST_GENES:
        raise InputError(
            f"Training needs solved cases of at least {FEWEST_GENES} known disease genes, and "
            f"these have {genes}. Cases from papers that HPO cites do not count."
        )
    return Weights(_fit_known(examples), shipped_weights().indirect | _fit_indirect(examples))


def fold_weights(examples: Sequence[Example]) -> list[Weights]:
    """Return, for each fold, weights that saw no case of that fold's genes."""
    return [
        fit_weights([example for example in examples if fold_of(example.gene_id) != fold])
        for fold in range(FOLDS)
    ]


def starting_weights() -> FitWeights:
    """Return the untrained model: all explanations alike, terms by the root of their number."""
    counts = np.zeros(len(TERM_TRAITS), np.float32)
    counts[0], counts[-1] = -1, -0.5
    gates = np.zeros((len(TERM_TRAITS), len(EXPLANATIONS)), np.float32)
    return FitWeights(gates, gates[0].copy(), counts, np.zeros(len(LINK_TRAITS), np.float32))


def flatten(weights: FitWeights) -> Floats:
    """Lay the weights end to end."""
    return np.concatenate([getattr(weights, name).ravel() for name in AXES], dtype=np.float64)


def unflatten(values: Floats) -> FitWeights:
    """Undo `flatten`."""
    shapes = [tuple(map(len, axes)) for axes in AXES.values()]
    parts = np.split(values.astype(np.float32), np.cumsum(list(map(math.prod, shapes)))[:-1])
    return FitWeights(*(part.reshape(shape) for part, shape in zip(parts, shapes, strict=True)))


class Batch:
    """Some examples, with their terms laid end to end."""

    def __init__(self, examples: Sequence[Example]) -> None:
        self._ratios = np.concatenate([example.evidence.ratios for example in examples])
        self._terms = np.concatenate([example.evidence.term_traits for example in examples])
        counts = [len(example.evidence.ratios) for example in examples]
        self._case = np.repeat(np.arange(len(examples)), counts)
        self._links = np.stack([example.link_traits for example in examples])
        self._sizes = self._links[self._case, :, SIZE]
        self._causal = np.stack([example.causal for example in examples])
        self._offsets = np.stack([example.offsets for example in examples], dtype=np.float32)

    def loss(self, weights: FitWeights) -> tuple[float, Floats]:
        """Return minus the log probability of the causal genes, and its gradient."""
        parts = gated(self._ratios, self._terms, self._sizes, weights)
        mixture = 1 + parts.sum(axis=1)
        counts = emphasis(self._terms, weights)[:, None]
        fits = counts * np.log(mixture)
        cases = np.arange(len(self._links))[:, None] == self._case
        scores = cases.astype(np.float32) @ fits + self._links @ weights.prior + self._offsets

        chances = np.exp(scores - log_sum_exp(scores))
        right = (chances * self._causal).sum(axis=1, keepdims=True)
        by_score = chances * (right - self._causal) / (right + BLIND_GUESS)
        by_term = by_score[self._case]
        by_part = by_term * counts / mixture
        gradient = FitWeights(
            gates=self._terms.T @ np.einsum("tel,tl->te", parts, by_part),
            size_gates=np.einsum("tel,tl->te", parts, by_part * self._sizes).sum(axis=0),
            emphasis=self._terms.T @ np.einsum("tl,tl->t", fits, by_term),
            prior=np.tensordot(by_score, self._links),
        )
        return -float(np.log(right + BLIND_GUESS).sum(dtype=np.float64)), flatten(gradient)


def _fit_known(examples: Sequence[Example]) -> FitWeights:
    batches = [Batch(examples[at : at + _BATCH]) for at in range(0, len(examples), _BATCH)]
    start = flatten(starting_weights())

    def objective(values: Floats) -> tuple[float, Floats]:
        losses, gradients = zip(*(b.loss(unflatten(values)) for b in batches), strict=True)
        moved = values - start
        loss = sum(losses) + _RIDGE / 2 * moved @ moved
        return float(loss) / len(examples), (sum(gradients) + _RIDGE * moved) / len(examples)

    options = {"maxiter": _STEPS, "maxcor": _STEPS}
    return unflatten(minimize(objective, start, jac=True, method="L-BFGS-B", options=options).x)


def _fit_indirect(examples: Sequence[Example]) -> dict[str, dict[str, float]]:
    """Fit a weight for each kind, for every set of sources that a user may have installed."""
    features = {
        kind: np.stack([example.indirect[kind] for example in examples], dtype=np.float32)
        for kind in examples[0].indirect
    }
    optional = [kind for kind in OPTIONAL_KINDS if kind in features]
    embedded = [kind for kind in features if kind not in optional]
    counts = np.where([example.explained for example in examples], _EXPLAINED_WEIGHT, 1)
    return {
        sources_key(added): _fit_first({k: features[k] for k in [*embedded, *added]}, counts)
        for count in range(len(optional) + 1)
        for added in combinations(optional, count)
    }


def _fit_first(features: dict[str, Floats], counts: Floats) -> dict[str, float]:
    """Return the weights of a softmax that picks the first gene of rows that count unequally."""
    gaps = np.stack([values - values[:, :1] for values in features.values()])

    def objective(values: Floats) -> tuple[float, Floats]:
        scores = np.tensordot(values.astype(np.float32), gaps, 1)
        gradient = np.tensordot(gaps, softmax(scores, axis=1) * counts[:, None]) + _RIDGE * values
        loss = counts @ log_sum_exp(scores)[:, 0] + _RIDGE / 2 * values @ values
        return float(loss) / len(scores), gradient / len(scores)

    fitted = minimize(objective, np.zeros(len(gaps)), jac=True, method="L-BFGS-B", tol=1e-5).x
    return {kind: round(float(weight), 4) for kind, weight in zip(features, fitted, strict=True)}
