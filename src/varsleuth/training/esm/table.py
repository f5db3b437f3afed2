"""From a folder of embeddings to the stored heads, and on to a shard of the residue table."""

import itertools
from pathlib import Path

import numpy as np
import polars as pl
import torch
from sklearn.cluster import KMeans
from torch import Tensor

from varsleuth.errors import DataError
from varsleuth.pathogenicity.residues import KIND, LEVEL_STEP, OTHER, amino_acid_index, shards
from varsleuth.proteins import AMINO_ACIDS
from varsleuth.reference.genes import Genes
from varsleuth.reference.pack import Data, Manifest, write_source
from varsleuth.reference.proteins import Proteins
from varsleuth.reference.ragged import starts_of
from varsleuth.training.esm.head import Heads, Sites, context, fit_heads
from varsleuth.training.pathogenicity.weighting import balanced, gene_folds, gene_weights

_LICENCE = "Apache-2.0; computed with ESM-2 (MIT)"
_PROFILES = 256
_PROTEINS_AT_ONCE = 500


def write_heads(examples: pl.DataFrame, data: Data, model: str, folder: Path, pack: Path) -> int:
    """Fit and store a model's heads on the labelled missense whose proteins are in `folder`.

    Return how many examples that was.
    """
    substitutions = examples.filter(
        pl.col("consequence") == "missense_variant",
        pl.col("residue").is_not_null(),
        pl.col("aa_alt").is_in(list(AMINO_ACIDS)),
        ~pl.col("healthy"),
    )
    rows = substitutions.join(_embedded(data, folder), "gene_id").sort("gene_id", "allele_id")
    if rows["label"].n_unique() < 2:
        raise DataError(f"{folder} has no proteins with both labels. Embed more of them first.")
    parts = [
        _sites(data, folder, *gene).take(torch.tensor(found["residue"].to_numpy() - 1))
        for gene, found in rows.group_by("gene_id", "protein_hash", maintain_order=True)
    ]
    labels = rows["label"].to_numpy()
    heads = fit_heads(
        Sites(*map(torch.cat, zip(*parts, strict=True))),
        _letters("".join(rows["aa_alt"])),
        torch.tensor(labels).float(),
        torch.tensor(balanced(labels, gene_weights(rows))).float(),
        torch.tensor(rows["fold"].to_numpy()).long(),
    )
    with write_source(pack, Manifest(_heads_name(model), "weights", "1", _LICENCE)) as writer:
        for name, values in heads.state_dict().items():
            writer.array(name, values.half().numpy())
    return len(rows)


def write_shard(data: Data, model: str, folder: Path, pack: Path) -> int:
    """Add a shard of the proteins in `folder` that no shard of this model has. Return how many."""
    old = [shard.covers for shard in data.view(shards) if shard.model == model]
    held = data.view(Genes).table["gene_id"].filter(np.any(old, axis=0) if old else [False])
    proteins = (
        _embedded(data, folder)
        .filter(~pl.col("gene_id").is_in(held.implode()))
        .unique("protein_hash", keep="first")
        .sort("protein_hash")
    )
    if proteins.is_empty():
        return 0
    heads = _stored_heads(data, model)
    batches = (
        _ratios(heads, data, folder, part) for part in proteins.iter_slices(_PROTEINS_AT_ONCE)
    )
    first = next(batches)
    profiles = _cluster(heads, *first)
    coded = [_encode(heads, profiles, *batch) for batch in itertools.chain([first], batches)]
    levels, codes = (torch.cat(parts).numpy() for parts in zip(*coded, strict=True))
    lengths = proteins["protein_length"].to_numpy().astype(np.int64)
    starts = starts_of(lengths)
    means = np.add.reduceat(levels, starts, dtype=np.int64) / lengths * LEVEL_STEP
    name = f"residues-{model}-{len(old) + 1}"
    with write_source(pack, Manifest(name, KIND, "1", _LICENCE, None, {"model": model})) as writer:
        index = proteins.select("protein_hash", start=starts, mean_level=means.astype(np.float32))
        writer.table("proteins", index)
        writer.array("levels", levels)
        writer.array("codes", codes)
        writer.array("profiles", profiles.half().numpy())
    return len(proteins)


def _heads_name(model: str) -> str:
    return f"esm-heads-{model}"


def _stored_heads(data: Data, model: str) -> Heads:
    source = data.find(_heads_name(model))
    if source is None:
        raise DataError(f"{model} has no heads. Run `varsleuth train pathogenicity heads` first.")
    heads = Heads(len(source.array("centre")))
    heads.load_state_dict({name: torch.tensor(source.array(name)) for name in heads.state_dict()})
    return heads.eval()


def _embedded(data: Data, folder: Path) -> pl.DataFrame:
    """Return the genes whose protein of record has a file in `folder`."""
    genes = data.view(Genes).table.select("gene_id", "protein_hash", "protein_length")
    finished = pl.Series([path.stem for path in folder.glob("*.npz")], dtype=pl.String)
    return genes.with_columns(fold=gene_folds(data)).filter(
        pl.col("protein_hash").is_in(finished.implode())
    )


def _letters(sequence: str) -> Tensor:
    """Selenocysteine and unknown residues pass for the first letter; none is ever looked up."""
    return torch.tensor(amino_acid_index(np.frombuffer(sequence.encode(), np.uint8)) % OTHER)


def _sites(data: Data, folder: Path, gene_id: int, protein_hash: str) -> Sites:
    ref = _letters(data.view(Proteins).sequence(gene_id) or "")
    with np.load(folder / f"{protein_hash}.npz") as file:
        hidden, log_p = torch.from_numpy(file["hidden"]), torch.from_numpy(file["log_p"])
    return Sites(hidden, context(log_p.float(), ref), ref)


@torch.inference_mode()
def _ratios(heads: Heads, data: Data, folder: Path, genes: pl.DataFrame) -> tuple[Tensor, Tensor]:
    """Return each residue's amino acid and ratios, by the head that never saw its gene."""
    refs, ratios = [], []
    for gene_id, protein_hash, fold in genes.select("gene_id", "protein_hash", "fold").iter_rows():
        sites = _sites(data, folder, gene_id, protein_hash)
        refs.append(sites.ref)
        ratios.append(heads(sites, slice(fold, fold + 1))[0])
    return torch.cat(refs), torch.cat(ratios)


def _split(heads: Heads, ref: Tensor, ratios: Tensor) -> tuple[Tensor, Tensor]:
    """Return each residue's level, in steps, and its departures from it, scaled by emphasis."""
    emphasis = heads.emphasis[ref]
    levels = ((ratios * emphasis).sum(1) / emphasis.sum(1) / LEVEL_STEP).round().clamp(-127, 127)
    return levels.to(torch.int8), (ratios - levels[:, None] * LEVEL_STEP) * emphasis.sqrt()


def _cluster(heads: Heads, ref: Tensor, ratios: Tensor) -> Tensor:
    """Return the profiles that best stand for the departures at each amino acid."""
    _, departures = _split(heads, ref, ratios)
    profiles = torch.zeros(OTHER, _PROFILES, OTHER)
    for letter in np.unique(ref.numpy()).tolist():
        own = departures[ref == letter].numpy()
        clusters = KMeans(
            min(_PROFILES, len(own)), init="random", n_init=1, max_iter=15, random_state=0
        )
        centres = torch.from_numpy(clusters.fit(own).cluster_centers_)
        profiles[letter, : len(centres)] = centres / heads.emphasis[letter].sqrt()
    return profiles


def _encode(heads: Heads, profiles: Tensor, ref: Tensor, ratios: Tensor) -> tuple[Tensor, Tensor]:
    levels, departures = _split(heads, ref, ratios)
    codes = torch.zeros(len(ref), dtype=torch.uint8)
    for letter in np.unique(ref.numpy()).tolist():
        centres, own = profiles[letter] * heads.emphasis[letter].sqrt(), ref == letter
        distances = torch.addmm(centres.square().sum(1), departures[own], centres.T, alpha=-2)
        codes[own] = torch.from_numpy(distances.numpy().argmin(1).astype(np.uint8))
    return levels, codes
