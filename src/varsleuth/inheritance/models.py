"""How each mode of inheritance passes alleles on and makes people ill."""

from dataclasses import dataclass

import numpy as np
import polars as pl

from varsleuth.inheritance.family import Member
from varsleuth.inheritance.likelihood import Floats, Linkage, copies_held
from varsleuth.inheritance.schema import Mode

#: Imprinted genes (by Entrez id) whose variants cause disease from one parent only.
MATERNALLY_EXPRESSED = {"CDKN1C": 1028, "H19": 283120, "KCNK9": 51305, "UBE3A": 7337}
PATERNALLY_EXPRESSED = {
    "DLK1": 8788,
    "IGF2": 3481,
    "MAGEL2": 54551,
    "MAX": 4149,
    "MKRN3": 7681,
    "NDN": 4692,
    "PLAGL1": 5325,
    "SDHAF2": 54949,
    "SDHD": 6392,
    "SGCE": 8910,
    "SNRPN": 6638,
}
#: Genes on X that harm by a mixture of cells: heterozygous females and mosaic males are ill.
MALES_SPARED = {"EFNB1": 1947, "PCDH19": 57526}

#: The chance that a relative without the causal genotype is ill all the same.
PHENOCOPY = 0.01


def in_genes(*groups: dict[str, int]) -> pl.Expr:
    """Whether a row's gene is in one of the groups above."""
    return pl.col("gene_id").is_in([gene for group in groups for gene in group.values()])


IMPRINTED = in_genes(MATERNALLY_EXPRESSED, PATERNALLY_EXPRESSED)


@dataclass(frozen=True)
class Model:
    """The chance of illness with one copy of two hit or every copy, and the odds of de novo."""

    heterozygous: float
    every_copy: float
    de_novo_odds: float


_RECESSIVE = Model(PHENOCOPY, 0.98, 0.01)
_X_RECESSIVE = Model(0.05, 0.98, 0.5)


def model_of(mode: Mode, linkage: Linkage) -> Model:
    """Return the model of a candidate."""
    if mode == Mode.DOMINANT:
        return Model(0.6 if linkage == "X" else 0.8, 0.98, 1.5)
    if mode == Mode.MITOCHONDRIAL:
        return Model(0.4, 0.4, 0.7)
    if mode == Mode.X_LINKED or (mode == Mode.LONE and linkage == "X"):
        return _X_RECESSIVE
    return _RECESSIVE


def penetrance(
    model: Model, member: Member, linkage: Linkage, haplotypes: int, genes: pl.DataFrame
) -> Floats:
    """Return a person's chance of illness by paternal haplotype, maternal haplotype and row.

    Haplotype 0 is the reference, and any other is a hit.
    """
    maternal, paternal, spared = (
        genes.select(in_genes(group)).to_series().to_numpy()
        for group in (MATERNALLY_EXPRESSED, PATERNALLY_EXPRESSED, MALES_SPARED)
    )
    chance = np.full((haplotypes, haplotypes, len(genes)), PHENOCOPY)
    if copies_held(member, linkage) == 1:
        chance[:, 1:] = np.where(spared, PHENOCOPY, model.every_copy)
    else:
        chance[1:, 0] = np.where(maternal, PHENOCOPY, model.heterozygous)
        chance[0, 1:] = np.where(paternal, PHENOCOPY, model.heterozygous)
        chance[1:, 1:] = model.every_copy
    return chance
