"""The likelihood of a pedigree at many loci at once, by variable elimination.

Each person has two variables, the haplotype from their father (slot 0) and from their mother
(slot 1). Someone with one copy holds it in slot 1. The last axis of every array is the locus.
"""

from collections.abc import Mapping
from typing import Literal

import numpy as np
from numpy.typing import NDArray

from varsleuth.inheritance.family import Family, Member

Floats = NDArray[np.float64]
Linkage = Literal["autosome", "X", "Y", "MT"]
_Variable = tuple[str, int]
_Factor = tuple[tuple[_Variable, ...], Floats]


def copies_held(member: Member, linkage: Linkage) -> int:
    """Return how many copies of a locus a person has; 0 too where their sex is not known."""
    by_sex = {"X": {"male": 1, "female": 2}, "Y": {"male": 1}}.get(linkage)
    if by_sex is None:
        return 1 if linkage == "MT" else 2
    return by_sex.get(member.sex or "", 0)


def donors(member: Member, linkage: Linkage) -> dict[int, tuple[str | None, tuple[int, ...]]]:
    """Return, for each slot that a person fills, the parent and the slots it may come from."""
    if linkage == "MT":
        return {1: (member.mother, (1,))}
    if linkage == "Y":
        return {1: (member.father, (1,))}
    maternal = member.mother, (0, 1)
    if linkage == "X" and member.sex == "male":
        return {1: maternal}
    return {0: (member.father, (1,) if linkage == "X" else (0, 1)), 1: maternal}


def likelihood(
    family: Family,
    linkage: Linkage,
    founders: Floats,
    mutation: Floats,
    evidence: Mapping[str, Floats],
) -> Floats:
    """Return the probability of the evidence at each locus.

    `founders[h]` is how common a haplotype is, `mutation[h, k]` the chance that `h` is passed on
    as `k`, and `evidence[person][h, k]` the chance of what was seen of a person with those two.
    """
    factors: list[_Factor] = [(((name, 0), (name, 1)), seen) for name, seen in evidence.items()]
    from_unknown = np.einsum("h...,hk...->k...", founders, mutation)
    from_either = (mutation[:, None] + mutation[None]) / 2
    for member in family.members:
        sources = donors(member, linkage)
        for slot in (0, 1):
            own = (member.id, slot)
            parent, slots = sources.get(slot, (None, ()))
            if parent:
                passed = from_either if len(slots) == 2 else mutation
                factors.append(((*((parent, s) for s in slots), own), passed))
            else:
                factors.append(
                    ((own,), from_unknown if member.father or member.mother else founders)
                )
    while variables := sorted({variable for names, _ in factors for variable in names}):
        factors = _sum_out(min(variables, key=lambda v: len(_neighbours(v, factors))), factors)
    total = np.ones(1)
    for _, values in factors:
        total = total * values
    return total


def _neighbours(variable: _Variable, factors: list[_Factor]) -> list[_Variable]:
    return sorted({other for names, _ in factors if variable in names for other in names})


def _sum_out(variable: _Variable, factors: list[_Factor]) -> list[_Factor]:
    """Replace the factors that hold `variable` with their product, summed over it."""
    scope = _neighbours(variable, factors)
    letters = {name: chr(ord("a") + place) for place, name in enumerate(scope)}
    kept = tuple(name for name in scope if name != variable)
    joined = [factor for factor in factors if variable in factor[0]]
    *inputs, output = (
        "".join(map(letters.__getitem__, names)) + "..." for names, _ in [*joined, (kept, None)]
    )
    summed = np.einsum(f"{','.join(inputs)}->{output}", *(values for _, values in joined))
    return [*(factor for factor in factors if variable not in factor[0]), (kept, summed)]
