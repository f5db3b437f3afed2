"""What DeepPVP knows of a patient: each gene's similarity, the classes reached, and the mode."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import polars as pl
from numpy.typing import NDArray

from varsleuth.phenotype.cross_species import Species, gene_similarity
from varsleuth.phenotype.joined import JoinedOntology
from varsleuth.reference.diseases import Diseases
from varsleuth.reference.ontology import Ontology
from varsleuth.reference.pack import Data

# fmt: off
_HP_CLASSES = (
    78, 291, 708, 1001, 1939, 2086, 6476, 9126, 10515, 10948, 10987, 11017, 11025, 11277, 11482,
    11915, 40063,
)
_MP_CLASSES = (
    3, 358, 428, 462, 516, 685, 716, 1188, 1213, 1270, 1533, 1663, 1672, 1764, 1790, 1983, 2060,
    2089, 2095, 2106, 2109, 2138, 2139, 2163, 2164, 2396, 3385, 4133, 4134, 5408, 5451, 5621, 9389,
    10678, 10769, 12719, 13328,
)
# fmt: on
CLASSES = (*(f"HP:{n:07}" for n in _HP_CLASSES), *(f"MP:{n:07}" for n in _MP_CLASSES))
MODES = ("dominant", "recessive", "x_linked", "unknown")
UNKNOWN = MODES[-1]

_MODE_OF_WORD = {
    **dict.fromkeys(("dominant", "autosomal_dominant", "ad"), "dominant"),
    **dict.fromkeys(
        ("recessive", "autosomal_recessive", "ar", "homozygous", "compound_heterozygous"),
        "recessive",
    ),
    "x_linked": "x_linked",
}


@dataclass(frozen=True)
class Query:
    """`genes` has `gene_id` and `similarity`, and `classes` a flag for each of `CLASSES`."""

    genes: pl.DataFrame
    classes: NDArray[np.bool_]

    @classmethod
    def of(cls, data: Data, terms: Sequence[str], species: Species = "all") -> "Query":
        """Describe HP or MP terms. A class that the installed ontologies lack is never reached."""
        genes = gene_similarity(data, terms, species).rename({"score": "similarity"})
        known = data.view(_known_classes)
        reached = np.array(known)[data.view(JoinedOntology).falls_under(terms, known)]
        return cls(genes, np.isin(CLASSES, reached))

    def beside(self, variants: pl.DataFrame) -> pl.DataFrame:
        """Add the `similarity` of each row's gene."""
        return variants.join(self.genes, on="gene_id", how="left", maintain_order="left")


def mode_named(word: str) -> str:
    """Return the one of `MODES` for a word from `parse_inheritance`."""
    return _MODE_OF_WORD.get(word, UNKNOWN)


def disease_modes(data: Data) -> dict[str, str]:
    """Return the mode of each disease that is known to have exactly one."""
    links = data.view(Diseases).links.filter("mode_stated")
    flags = {name: pl.col(name) for name in MODES[:-1]}
    mode = pl.coalesce(pl.when(flag).then(pl.lit(name)) for name, flag in flags.items())
    single = links.filter(pl.sum_horizontal(*flags.values()) == 1)
    return dict(single.select("disease", mode).iter_rows())


def _known_classes(data: Data) -> list[str]:
    ontologies = [data.view(Ontology)]
    if "mouse" in data.view(JoinedOntology).animals:
        ontologies.append(data.view(Ontology, "mouse"))
    return [name for name in CLASSES if any(part.current(name) for part in ontologies)]
