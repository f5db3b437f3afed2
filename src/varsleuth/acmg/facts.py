"""What the codes are judged on: an allele, its gene, and its place in a candidate."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass, fields
from typing import Any, Self

from varsleuth.inheritance.schema import Mode

#: A consequence less likely than this is in doubt, and gets no code that rests on it.
CERTAIN = 0.95


class _FromRow:
    @classmethod
    def from_row(cls, row: Mapping[str, Any], **more: Any) -> Self:
        """Take the fields that a row has, leaving the defaults for those it lacks."""
        names = (field.name for field in fields(cls))  # type: ignore[arg-type]
        return cls(**{name: row[name] for name in names if row.get(name) is not None}, **more)


@dataclass(frozen=True)
class Allele(_FromRow):
    """A row of `predict` or `predict_structural`. `missense_score` is the chosen predictor's."""

    key: int
    consequence: str
    kind: str = "small"
    outcome_p: float = 1.0
    p_missense: float = 0.0
    p_truncating: float = 0.0
    p_altering: float = 0.0
    main: bool = True
    splice_region: bool = False
    intron_offset: int = 0
    exon: int | None = None
    exon_count: int | None = None
    exon_length: int | None = None
    cds_pos: int | None = None
    cds_length: int | None = None
    protein_pos: int | None = None
    residue: int | None = None
    aa_ref: str | None = None
    aa_alt: str | None = None
    escapes_decay: bool = False
    frequency: float | None = None
    homozygotes: int | None = None
    artefact: bool = False
    clinvar: str | None = None
    clinvar_stars: int = 0
    score_spliceai: float | None = None
    missense_score: float | None = None

    @property
    def missense(self) -> bool:
        """Whether this is a missense variant, or probably one."""
        return self.consequence == "missense_variant"

    @property
    def surely_missense(self) -> bool:
        """Whether it is missense beyond doubt, though the new amino acid may not be known."""
        return self.p_missense >= CERTAIN

    @property
    def new_residue(self) -> str | None:
        """The new amino acid, where that is beyond doubt."""
        return self.aa_alt if self.outcome_p >= CERTAIN else None


@dataclass(frozen=True)
class Change:
    """A protein change that ClinVar classes as pathogenic or as benign."""

    key: int
    missense: bool
    residue: int | None
    aa_alt: str | None
    pathogenic: bool


@dataclass(frozen=True)
class Gene(_FromRow):
    """A gene, its `curations` (mode, validity, mechanism), and `changes` if ClinVar is there."""

    gene: str
    dominant: bool = False
    recessive: bool = False
    x_linked: bool = False
    known: bool = False
    loeuf: float | None = None
    missense_z: float | None = None
    haploinsufficiency: int | None = None
    second_start: int | None = None  # The residue of the second methionine.
    curations: Collection[tuple[str | None, str | None, str | None]] = ()
    changes: Collection[Change] | None = None


@dataclass(frozen=True)
class Context:
    """An allele's place in a patient.

    The classes are those of other alleles in the gene, judged without the patient: its `partner`
    in the candidate, and those known to be in trans and in cis with it.
    """

    flags: Collection[str]
    phase: str | None
    origin: str | None
    affected_carriers: int
    affected_tested: bool
    parents_confirmed: bool
    phenotype_share: float | None
    partner_class: str | None
    trans_classes: Collection[str]
    cis_class: str | None


@dataclass(frozen=True)
class Predictor:
    """A column of scores, and the cuts for strong, moderate and supporting evidence each way."""

    name: str
    column: str
    harmful: tuple[float, ...]
    harmless: tuple[float, ...]


@dataclass(frozen=True)
class Subject:
    """What a code may look at. `predictor` is the one chosen for missense variants."""

    allele: Allele
    gene: Gene
    predictor: Predictor
    inheritance: str | None = None

    @property
    def recessive(self) -> bool:
        """Whether two alleles are needed, by the gene's diseases and the candidate's mode."""
        if self.inheritance is None:
            return self.gene.recessive and not (self.gene.dominant or self.gene.x_linked)
        return (
            self.inheritance in (Mode.HOMOZYGOUS, Mode.COMPOUND, Mode.LONE) and self.gene.recessive
        )

    @property
    def others(self) -> list[Change]:
        """ClinVar's changes in the gene, without this allele's own record."""
        return [change for change in self.gene.changes or () if change.key != self.allele.key]
