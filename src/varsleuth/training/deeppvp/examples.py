"""Triples as features: the paper's way, and under the conditions that the model meets in use.

The paper queries with a disease's own terms and mode, so the right gene's similarity is always the
highest. A model that has seen nothing else is lost with a real patient.
"""

from dataclasses import dataclass
from pathlib import Path
from zlib import crc32

import numpy as np
import polars as pl
from numpy.typing import NDArray

from varsleuth.errors import InputError
from varsleuth.genome import contig_codes, trim_alleles
from varsleuth.ranking.deeppvp.features import REAL_SCORES, Floats, feature_matrix
from varsleuth.ranking.deeppvp.query import CLASSES, MODES, UNKNOWN, Query
from varsleuth.reference.diseases import Diseases
from varsleuth.reference.ontology import Ontology
from varsleuth.reference.pack import EMBEDDED, Data

#: The shares of diseases that are queried with a sketch, and with only the embedded data.
_SKETCHED, _EMBEDDED_ONLY = 0.6, 0.3
#: The shares of rows that have no mode and that have real scores, and of the scores they have.
_NO_MODE, _SCORED, _EACH_SCORE = 0.4, 0.5, 0.8
#: The shares of positives and negatives whose gene loses its phenotypes. Half of an exome's genes
#: have none, and those are seldom the cause, which ClinVar's well-studied genes do not show.
_UNDESCRIBED_POSITIVES, _UNDESCRIBED_NEGATIVES = 0.02, 0.15
#: A sketch has this many terms of the disease, made vaguer, and this many of other diseases.
_OWN_TERMS, _STRAY_TERMS = 4, 4
#: A row borrows from one of this many lenders on either side of its own stand-in.
_NEIGHBOURS = 25
_LENDER_COLUMNS = {"CADD_phred": "cadd", "GWAVA": "gwava", "DANN": "dann"}


@dataclass(frozen=True)
class Examples:
    """Rows of features, with each one's label and disease."""

    features: Floats
    labels: NDArray[np.bool_]
    diseases: NDArray[np.integer]

    def __len__(self) -> int:
        return len(self.labels)

    def __getitem__(self, rows: NDArray[np.bool_]) -> "Examples":
        return Examples(self.features[rows], self.labels[rows], self.diseases[rows])


class Describer:
    """Turns triples into `Examples`. Each query is worked out once."""

    def __init__(self, data: Data) -> None:
        self._data, self._embedded = data, Data(EMBEDDED)
        self._queries: dict[tuple[str, bool, bool], Query] = {}

    def query(self, disease: str, sketched: bool = False, embedded: bool = False) -> Query:
        """Return the query of a disease's own terms or of a sketch, on the pack or without."""
        data = (
            self._embedded if embedded and disease in self._embedded.view(Diseases) else self._data
        )
        if (disease, sketched, embedded) not in self._queries:
            terms = _sketch(data, disease) if sketched else data.view(Diseases).terms_of(disease)
            self._queries[disease, sketched, embedded] = Query.of(data, terms)
        return self._queries[disease, sketched, embedded]

    def as_published(self, triples: pl.DataFrame) -> Examples:
        """Query with each disease's own terms and mode."""
        return self._describe(triples.with_columns(sketched=False, embedded=False, hidden=False))

    def as_in_use(
        self, triples: pl.DataFrame, lenders: pl.DataFrame | None, rng: np.random.Generator
    ) -> Examples:
        """Vary what is known of each row at random. Any `lenders` give the real scores."""

        def some(share: float | NDArray[np.floating]) -> pl.Series:
            return pl.Series(rng.random(len(triples)) < share)

        disease = triples["disease"].rank("dense")
        varied = triples.with_columns(
            sketched=some(_SKETCHED).gather(disease),
            embedded=some(_EMBEDDED_ONLY).gather(disease),
            hidden=some(np.where(triples["label"], _UNDESCRIBED_POSITIVES, _UNDESCRIBED_NEGATIVES)),
            mode=pl.when(some(_NO_MODE)).then(pl.lit(UNKNOWN)).otherwise("mode"),
        )
        scores = triples if lenders is None else _lend(triples, lenders, rng)
        scored = some(_SCORED)
        kept = [pl.when(scored & some(_EACH_SCORE)).then(scores[name]) for name in REAL_SCORES]
        return self._describe(varied.with_columns(kept))

    def _describe(self, rows: pl.DataFrame) -> Examples:
        similarity = np.empty(len(rows), np.float32)
        classes = np.empty((len(rows), len(CLASSES)), bool)
        groups = rows.with_row_index().group_by("disease", "sketched", "embedded")
        for *view, places, genes in groups.agg("index", "gene_id").iter_rows():
            query = self.query(*view)
            found = query.beside(pl.DataFrame({"gene_id": genes}, {"gene_id": pl.UInt32}))
            similarity[places] = found["similarity"].to_numpy()
            classes[places] = query.classes
        known = pl.when(~pl.col("hidden")).then(pl.Series(similarity).fill_nan(None))
        modes = rows["mode"].to_numpy()[:, None] == np.array(MODES)
        context = np.hstack([classes, modes])
        return Examples(
            feature_matrix(rows.with_columns(similarity=known), context),
            rows["label"].to_numpy(),
            rows["disease"].rank("dense").to_numpy(),
        )


def _sketch(data: Data, disease: str) -> list[str]:
    """Return terms such as a clinician might record: few, imprecise, and partly unrelated."""
    rng = np.random.default_rng(crc32(disease.encode()))
    diseases, ontology = data.view(Diseases), data.view(Ontology)
    terms = list(rng.choice(diseases.described.values, _STRAY_TERMS))
    for term in rng.choice(diseases.described[diseases.index(disease)], _OWN_TERMS):
        vaguer = [above for above in ontology.above[term] if not ontology.is_general(above)]
        terms.append(rng.choice(vaguer or [term]))
    return ontology.ids(np.array(terms))


def _lend(triples: pl.DataFrame, lenders: pl.DataFrame, rng: np.random.Generator) -> pl.DataFrame:
    """Return for each row a lender of the same class and about the same stand-in."""
    ordered = lenders.sort("label", "stand_in", maintain_order=True)
    harmful = (triples["kind"] != "benign").to_numpy()
    chosen = np.empty(len(triples), np.intp)
    for label in (False, True):
        pool, rows = np.flatnonzero(ordered["label"].to_numpy() == label), harmful == label
        scale, own = ordered["stand_in"].to_numpy()[pool], triples["stand_in"].to_numpy()[rows]
        low = (scale.searchsorted(own, "left") - _NEIGHBOURS).clip(0)
        high = (scale.searchsorted(own, "right") + _NEIGHBOURS).clip(max=len(pool))
        chosen[rows] = pool[rng.integers(low, high)]
    return ordered[chosen]


def read_lenders(path: Path) -> pl.DataFrame:
    """Read a Parquet table of labelled alleles with their CADD, GWAVA and DANN."""
    try:
        table = pl.read_parquet(path).select(
            pl.col("chrom").cast(pl.String),
            pl.col("pos").cast(pl.Int32),
            "ref",
            "alt",
            pl.col("label").cast(pl.Boolean),
            *(pl.col(old).cast(pl.Float32).alias(new) for old, new in _LENDER_COLUMNS.items()),
        )
    except pl.exceptions.PolarsError as error:
        raise InputError(
            f"{path} must be a Parquet table of chrom, pos, ref, alt, label (1 for pathogenic, 0 "
            f"for benign), {', '.join(_LENDER_COLUMNS)}."
        ) from error
    table = table.drop_nulls("label")
    if table["label"].n_unique() < 2:
        raise InputError(f"{path} must have both labels: 1 for pathogenic and 0 for benign.")
    return trim_alleles(table.with_columns(contig_codes(table["chrom"])))
