"""What the phenotype model needs of an HPO release, computed once, when it is imported."""

import numpy as np
import polars as pl

from varsleuth.reference.importers.obo import Obo
from varsleuth.reference.pack import SourceWriter
from varsleuth.reference.ragged import Ragged


def write_index(writer: SourceWriter, obo: Obo, annotations: pl.DataFrame, count: int) -> None:
    """Store each disease's terms, each term's diseases, and each disease's neighbours."""
    present = annotations.with_columns(pl.col("frequency").fill_null(0.5)).filter(
        pl.col("frequency") > 0, pl.lit(obo.terms["phenotype"]).gather("term")
    )
    Ragged.from_pairs(present["disease_index"], present["term"], count).write(writer, "described")
    owners, places = obo.above.places(present["term"].to_numpy())
    carried = (
        present[owners]
        .with_columns(term=obo.above.values[places])
        .group_by("term", "disease_index")
        .agg(pl.col("frequency").max())
        .sort("term", "disease_index")
    )
    carriers = Ragged.from_pairs(carried["term"], carried["disease_index"], len(obo.above))
    carriers.write(writer, "carriers")
    frequency = carried["frequency"].to_numpy()
    writer.array("carrier_frequency", np.ceil(frequency * 255).astype(np.uint8))
