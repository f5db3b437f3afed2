"""The terms of a phenotype ontology, and how they descend from one another."""

from collections.abc import Iterable
from difflib import get_close_matches
from functools import cached_property

import numpy as np
import polars as pl

from varsleuth.errors import InputError
from varsleuth.reference.pack import Data
from varsleuth.reference.sparse import Indices, Ragged

PHENOTYPE_ROOTS = ("HP:0000118", "MP:0000001")
_ORGAN_SYSTEM_DEPTH = 3
_SUGGESTION_POOL = 200


def name_key(name: pl.Expr) -> pl.Expr:
    """Spell a label without its letter case, spacing and punctuation."""
    return name.str.to_lowercase().str.replace_all(r"[^\w+]+", " ").str.strip_chars()


def term_index(ids: pl.Expr, terms: pl.DataFrame, replacements: pl.DataFrame) -> pl.Expr:
    """Turn current or replaced ids into their rows in `terms`, and unknown ones into nulls."""
    rows = pl.int_range(terms.height, dtype=pl.Int32, eager=True)
    current = ids.replace(replacements["old"], replacements["id"])
    return current.replace_strict(terms["id"], rows, default=None)


class Ontology:
    """HPO, or the ontology of another source, such as MP in `mouse`.

    A term's index is its row in `terms` (id, label, phenotype), which is sorted by id.
    """

    def __init__(self, data: Data, name: str = "hpo") -> None:
        self._source = data.require(name)
        self.version = self._source.manifest.version
        self.terms = self._source.table("terms")
        self.above = Ragged.read(self._source, "ancestors")
        self._index = {term: index for index, term in enumerate(self.terms["id"].to_list())}

    def __len__(self) -> int:
        return self.terms.height

    @cached_property
    def below(self) -> Ragged:
        """Each term's descendants, itself included, as `above` has its ancestors."""
        return self.above.transposed(len(self))

    @cached_property
    def _replacements(self) -> dict[str, str]:
        return dict(self._source.table("replacements").iter_rows())

    @cached_property
    def _names(self) -> pl.DataFrame:
        return self._source.table("names")

    def current(self, term: str) -> str | None:
        """Return the id that now stands for `term`, or None if there is none."""
        return term if term in self._index else self._replacements.get(term)

    def index(self, term: str) -> int:
        """Return the index of a term, or of the one that replaced it."""
        if (current := self.current(term)) is None:
            raise InputError(f"{term} is not a term of the ontology's release {self.version}.")
        return self._index[current]

    def indices(self, terms: Iterable[str]) -> Indices:
        """Return the distinct indices of `terms`, sorted."""
        return np.array(sorted({self.index(term) for term in terms}), np.intp)

    def index_of(self, ids: pl.Expr) -> pl.Expr:
        """Return the index of each id in a column; null for one that is unknown."""
        return term_index(ids, self.terms, self._source.table("replacements"))

    def ids(self, indices: Indices) -> list[str]:
        """Return the ids at `indices`."""
        return self.terms["id"].gather(indices).to_list()

    def label(self, term: str) -> str:
        """Return a term's name."""
        return str(self.terms["label"][self.index(term)])

    def ancestors(self, term: str) -> set[str]:
        """Return a term and all terms above it."""
        return set(self.ids(self.above[self.index(term)]))

    def is_phenotype(self, term: str) -> bool:
        """Whether a term is an abnormality, and not an inheritance mode, onset or modifier."""
        return bool(self.terms["phenotype"][self.index(term)])

    def phenotypes(self, terms: Iterable[str]) -> tuple[str, ...]:
        """Return the current ids of those of `terms` that are known abnormalities, once each."""
        current = dict.fromkeys(map(self.current, terms))
        return tuple(term for term in current if term and self.is_phenotype(term))

    def is_general(self, index: int) -> bool:
        """Whether a term says no more than which organ system is affected."""
        return len(self.above[index]) <= _ORGAN_SYSTEM_DEPTH

    def by_name(self, text: str) -> list[str]:
        """Return the term with this label or, failing that, the terms with this exact synonym."""
        found = self._names.filter(pl.col("name") == name_key(pl.lit(text)))
        labelled = found.filter("is_label")
        return (labelled if labelled.height else found)["id"].to_list()

    def suggest(self, text: str, limit: int = 3) -> list[str]:
        """Return the ids of the terms whose names are nearest to `text`, best first."""
        key = pl.select(name_key(pl.lit(text[:200]))).item()
        trigrams = list({key[start : start + 3] for start in range(len(key) - 2)})
        if not trigrams:
            return []
        name = pl.col("name")
        shared = name.str.extract_many(trigrams, overlapping=True).list.n_unique()
        pool = self._names.top_k(_SUGGESTION_POOL, by=shared / (name.str.len_chars() + len(key)))
        ids = dict(pool.select("name", "id").iter_rows())
        nearest = get_close_matches(key, list(ids), n=_SUGGESTION_POOL)
        return list(dict.fromkeys(ids[name] for name in nearest))[:limit]
