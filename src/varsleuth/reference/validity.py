"""How sure curators are that a gene causes a disease, by what mechanism, and at what dosage."""

import polars as pl

from varsleuth.reference.diseases import Diseases
from varsleuth.reference.pack import Data

KIND = "validity"
#: From the weakest to the strongest. `causal` is Orphanet's word, which has no grades;
#: `susceptibility` covers its risk factors and modifiers, and `other` its somatic changes.
VALIDITIES = (
    "refuted",
    "disputed",
    "none",
    "other",
    "susceptibility",
    "limited",
    "causal",
    "moderate",
    "strong",
    "definitive",
)
MODES = ("dominant", "recessive", "semidominant", "x_linked", "mitochondrial")
MECHANISMS = ("loss_of_function", "gain_of_function", "dominant_negative", "altered_product")

#: One row a curation. `disease` is an OMIM, ORPHA or MONDO id, and `terms` are HPO ids.
CURATIONS: dict[str, pl.DataType] = {
    "gene_id": pl.UInt32(),
    "disease": pl.String(),
    "disease_name": pl.String(),
    "mode": pl.String(),
    "validity": pl.String(),
    "mechanism": pl.String(),
    "terms": pl.List(pl.String),
}
#: ClinGen's scores: 0 to 3 grade the evidence, 30 means recessive and 40 means unlikely.
DOSAGE: dict[str, pl.DataType] = {
    "gene_id": pl.UInt32(),
    "haploinsufficiency": pl.UInt8(),
    "triplosensitivity": pl.UInt8(),
}
_PAIR = ["gene_id", "disease"]


def gene_validity(data: Data) -> pl.DataFrame:
    """Return `CURATIONS` and their `source`, from all that are installed.

    With `mondo` installed, a MONDO id gives way to the OMIM and ORPHA ids that mean the same.
    """
    frames = [
        source.table("curations").with_columns(source=pl.lit(source.manifest.name))
        for source in data.of_kind(KIND)
    ]
    table = pl.concat([pl.DataFrame(schema={**CURATIONS, "source": pl.String}), *frames])
    if mondo := data.find("mondo"):
        same = mondo.table("same")
        mapped = table.join(
            same, how="left", left_on="disease", right_on="mondo", maintain_order="left"
        )
        table = mapped.with_columns(disease=pl.coalesce("id", "disease")).drop("id")
    return table


def link_validity(data: Data) -> pl.DataFrame:
    """Return `validity` and `mechanism` for each row of `Diseases.links`, or null if unknown.

    A link takes the curations of its own disease, under any id, and failing those it borrows. The
    validity is the strongest, and a grade outranks Orphanet's word. The mechanism is loss of
    function if any curation says so, since no truncating allele must then be lowered.
    """
    links = data.view(Diseases).links.with_row_index("row")
    curations = data.view(gene_validity).drop("terms", "disease_name")
    own = curations.join(_aliases(data, links), on=_PAIR)
    table = links.select("row")
    for found in (own, _borrowed(links, curations, own)):
        table = table.join(_summarise(found), "row", "left", maintain_order="left")
    return table.select(pl.coalesce(c, f"{c}_right") for c in ("validity", "mechanism"))


def _borrowed(links: pl.DataFrame, curations: pl.DataFrame, own: pl.DataFrame) -> pl.DataFrame:
    """Match the curations that name none of HPO's diseases to the gene's links of their mode.

    Doubt of one disease says nothing of another, so only sound curations are lent. A mechanism
    other than loss of function is lent only if the gene has no other disease in OMIM and no
    curation of a loss.
    """
    loss = pl.col("mechanism") == MECHANISMS[0]
    sound = (pl.col("source") != "orphanet") & (_strength() >= VALIDITIES.index("moderate"))
    single = pl.col("disease").str.starts_with("OMIM").sum().over("gene_id") <= 1
    lost = pl.col("gene_id").is_in(curations.filter(loss)["gene_id"].implode())
    modes = links.with_columns(plain=single & ~lost).unpivot(
        [mode for mode in MODES if mode in links],
        index=["row", "gene_id", "plain"],
        variable_name="mode",
    )
    loose = curations.filter(sound).join(own, _PAIR, "anti")
    lent = loose.join(modes.filter("value"), on=["gene_id", "mode"])
    return lent.with_columns(pl.when(loss | pl.col("plain")).then("mechanism"))


def _strength() -> pl.Expr:
    return pl.col("validity").cast(pl.Enum(VALIDITIES)).to_physical().cast(pl.Int32)


def _aliases(data: Data, links: pl.DataFrame) -> pl.DataFrame:
    """Return each link's `row` under each id of its disease."""
    own = links.select("row", *_PAIR)
    if not (mondo := data.find("mondo")):
        return own
    same = mondo.table("same")
    others = own.join(same, left_on="disease", right_on="id").join(same, on="mondo")
    return pl.concat([own, others.select("row", "gene_id", disease="id")]).unique()


def _summarise(curations: pl.DataFrame) -> pl.DataFrame:
    graded = (pl.col("source") != "orphanet").cast(pl.Int32) * len(VALIDITIES)
    mechanism = pl.col("mechanism").cast(pl.Enum(MECHANISMS)).to_physical().min()
    best = curations.sort(graded + _strength().fill_null(-len(VALIDITIES) - 1)).group_by("row")
    return best.agg(pl.last("validity"), mechanism).with_columns(
        pl.lit(pl.Series("mechanism", MECHANISMS)).gather(pl.col("mechanism"))
    )


def dosage(data: Data) -> pl.DataFrame:
    """Return `DOSAGE`, with no rows where the source `dosage` is not installed."""
    source = data.find("dosage")
    return source.table("dosage") if source else pl.DataFrame(schema=DOSAGE)
