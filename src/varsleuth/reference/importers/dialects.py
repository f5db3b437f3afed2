"""What is particular to each published table of frequencies or scores."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field

from varsleuth.genome import BUILDS, Build
from varsleuth.reference.fields import columns_of, plain_name

#: Columns that are read to work others out, and are not stored.
COUNT, TOTAL, FILTER = "allele_count", "allele_number", "filter"


@dataclass(frozen=True)
class Dialect:
    """How to read one kind of file.

    `fields` maps plain field names to columns, and `accepts` says which of the columns known by
    their usual names (`reference.fields`) are taken besides.
    """

    licence: str
    fields: Mapping[str, str] = field(default_factory=dict)
    accepts: Callable[[str], bool] = lambda column: False
    #: The columns of a format without a header.
    layout: tuple[str, ...] = ()
    #: The builds that the data are on, where that never varies.
    builds: tuple[Build, ...] = ()
    #: Part of the names of the files to read from a zip archive.
    members: str = ""
    #: Whether the data are so large that an indexed file is read where it lies.
    huge: bool = False
    #: Whether the scores reach beyond exons, so that high ones make a site a candidate.
    genome_wide: bool = False
    #: Whether rare alleles are kept only near exons.
    thinned: bool = False

    def columns_of(self, name: str) -> list[str]:
        """Return the columns that a field feeds."""
        if (plain := plain_name(name)) in self.fields:
            return [self.fields[plain]]
        return list(filter(self.accepts, columns_of(name)))


def _is_prediction(column: str) -> bool:
    return column.startswith(("score_", "call_"))


_COUNTS = {"ac": COUNT, "an": TOTAL, "filter": FILTER, "filters": FILTER}
_GNOMAD = "CC0; Genome Aggregation Database"
_OWN_TERMS = "As agreed with its provider"
_NON_COMMERCIAL = "Non-commercial use only"

DIALECTS = {
    "frequencies": Dialect(
        _OWN_TERMS,
        _COUNTS
        | dict.fromkeys(("af", "freq", "frequency", "allelefrequency", "popmaxaf"), "frequency")
        | dict.fromkeys(("hom", "nhom", "achom", "homozygotecount"), "homozygotes")
        | {"allelecount": COUNT, "allelenumber": TOTAL},
        lambda column: column in ("frequency", "homozygotes"),
    ),
    "gnomad": Dialect(
        _GNOMAD,
        _COUNTS
        | dict.fromkeys(("af", "afpopmax", "afgrpmax"), "frequency")
        | {"nhomalt": "homozygotes"},
    ),
    "gnomad-light": Dialect(_GNOMAD, {"af": "frequency", "ac": COUNT}, thinned=True),
    "gnomad-mito": Dialect(
        _GNOMAD, {"afhom": "frequency", "achom": "homozygotes", "filter": FILTER}, builds=BUILDS
    ),
    "scores": Dialect(_OWN_TERMS, accepts=_is_prediction, genome_wide=True),
    "alphamissense": Dialect(
        "CC BY 4.0; Google DeepMind", {"ampathogenicity": "score_alphamissense"}
    ),
    "revel": Dialect(_NON_COMMERCIAL, {"revel": "score_revel"}),
    "cadd": Dialect(_NON_COMMERCIAL, {"phred": "score_cadd"}, huge=True, genome_wide=True),
    "dann": Dialect(
        "Commercial use needs the authors' consent",
        {"dann": "score_dann"},
        layout=("chrom", "pos", "ref", "alt", "dann"),
        builds=("GRCh37",),
        huge=True,
    ),
    "gwava": Dialect(
        "No licence stated; Wellcome Sanger Institute",
        {"region": "score_gwava", "tss": "score_gwava_tss", "unmatched": "score_gwava_unmatched"},
        layout=("chrom", "before", "pos", "id", "region", "tss", "unmatched"),
        builds=("GRCh37",),
        huge=True,
    ),
    "spliceai": Dialect(
        "Academic and not-for-profit use only; Illumina",
        accepts=lambda column: column == "score_spliceai",
        huge=True,
        genome_wide=True,
    ),
    "dbnsfp": Dialect(
        "Academic branch: non-commercial use only",
        accepts=_is_prediction,
        members="_variant.chr",
        huge=True,
    ),
}
