"""The head that turns ESM-2's view of a residue into a log likelihood ratio for each substitution.

There is one head for each fold of genes, fitted on the other folds.
"""

from typing import Any, NamedTuple

import torch
from torch import Tensor, nn
from torch.nn import functional

from varsleuth.proteins import AMINO_ACIDS
from varsleuth.training.folds import FOLDS

_LETTERS = len(AMINO_ACIDS)
_UNITS = 64
_WINDOWS = (3, 9, 33, 129)
_CONTEXT = 2 * _LETTERS + 2 * (len(_WINDOWS) + 2)
_BATCH, _EPOCHS, _RATE = 512, 5, 5e-3
_DECAY, _DROPOUT = 1.5, 0.2
_RARE_PAIR = 0.03  # the emphasis of a substitution that no single base change makes


class Sites(NamedTuple):
    """Residues: ESM-2's hidden state, what `context` adds, and the amino acid's index."""

    hidden: Tensor
    context: Tensor
    ref: Tensor

    def take(self, rows: Tensor) -> "Sites":
        """Return some of the residues."""
        return Sites(*(part[rows] for part in self))


def context(log_p: Tensor, ref: Tensor) -> Tensor:
    """Describe a protein's residues: each letter's odds, and how sure the model is nearby."""
    own = log_p.gather(1, ref[:, None])
    entropy = -(log_p.exp() * log_p).sum(1, keepdim=True)
    doubt = torch.cat([entropy, (-own).clamp_min(1e-4).log()], 1).T
    nearby = [
        functional.avg_pool1d(doubt, width, 1, width // 2, count_include_pad=False)
        for width in _WINDOWS
    ]
    whole = doubt.mean(1, keepdim=True).expand_as(doubt)
    odds = (log_p - own) / 4
    return torch.cat(
        [odds, functional.one_hot(ref, _LETTERS), torch.cat([doubt, *nearby, whole]).T], 1
    )


class Heads(nn.Module):
    """Every fold's head, for a model whose hidden states have `width` numbers."""

    centre: Tensor
    scale: Tensor
    emphasis: Tensor  # how much each substitution matters, by how often it was seen

    def __init__(self, width: int) -> None:
        super().__init__()
        self.register_buffer("centre", torch.zeros(width))
        self.register_buffer("scale", torch.ones(width))
        self.register_buffer("emphasis", torch.ones(_LETTERS, _LETTERS))
        self.project = nn.Parameter(torch.zeros(FOLDS, width, _UNITS))
        self.mix = nn.Parameter(torch.randn(FOLDS, _CONTEXT, _UNITS) * 0.1)
        self.bias = nn.Parameter(torch.zeros(FOLDS, 1, _UNITS))
        self.shared = nn.Parameter(torch.randn(FOLDS, _UNITS, 2) * 0.1)
        self.letter = nn.Parameter(torch.zeros(FOLDS, _UNITS, _LETTERS))
        self.pair = nn.Parameter(torch.zeros(FOLDS, _LETTERS, _LETTERS))

    def forward(self, sites: Sites, folds: slice = slice(None)) -> Tensor:
        """Return the ratios, as folds by residues by new amino acids."""
        hidden = (sites.hidden - self.centre) * self.scale
        if self.training:
            hidden = hidden * functional.dropout(torch.ones_like(self.scale), _DROPOUT)
        inputs = hidden @ self.project[folds] + sites.context @ self.mix[folds] + self.bias[folds]
        units = functional.gelu(inputs)
        level, gain = torch.chunk(units @ self.shared[folds], 2, -1)
        odds = sites.context[:, :_LETTERS]
        letters = units @ self.letter[folds] + self.pair[folds][:, sites.ref]
        return torch.add(level + (gain - 1) * odds, letters)


def fit_heads(sites: Sites, alt: Tensor, label: Tensor, weight: Tensor, fold: Tensor) -> Heads:
    """Fit the heads on labelled substitutions, whose weights balance the two labels."""
    torch.manual_seed(0)
    heads = Heads(sites.hidden.shape[1])
    sample = sites.hidden[:: 1 + len(alt) // 10_000].float()
    heads.centre, heads.scale = sample.mean(0), 1 / sample.std(0) / sample.shape[1] ** 0.5 * 4
    seen = torch.bincount(sites.ref * _LETTERS + alt, minlength=_LETTERS**2).view(_LETTERS, -1)
    heads.emphasis = (seen / seen.amax(1, keepdim=True).clamp_min(1)).sqrt() + _RARE_PAIR
    others = [p for p in heads.parameters() if p is not heads.project]
    groups: list[dict[str, Any]] = [
        {"params": [heads.project], "weight_decay": _DECAY},
        {"params": others},
    ]
    optimiser = torch.optim.AdamW(groups, weight_decay=0.05)
    batches = [
        rows for _ in range(_EPOCHS) for rows in torch.split(torch.randperm(len(alt)), _BATCH)
    ]
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimiser, _RATE, len(batches), pct_start=0.1)
    for rows in batches:
        ratios = heads(sites.take(rows))[:, torch.arange(len(rows)), alt[rows]]
        weights = weight[rows] * (fold[rows] != torch.arange(FOLDS)[:, None])
        loss = functional.binary_cross_entropy_with_logits(
            ratios, label[rows].expand_as(ratios), weights
        )
        optimiser.zero_grad()
        torch.autograd.backward(loss)
        optimiser.step()
        schedule.step()
    return heads.eval()
