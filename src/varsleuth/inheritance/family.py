"""The patient and their relatives."""

from dataclasses import dataclass, replace

from varsleuth.inputs.words import Sex


@dataclass(frozen=True)
class Member:
    """One person. If they are `sequenced`, `id` is the name of their sample."""

    id: str
    sex: Sex | None = None
    affected: bool | None = None
    father: str | None = None
    mother: str | None = None
    sequenced: bool = True


@dataclass(frozen=True)
class Family:
    """A patient and their relatives. Every parent who is named is one of them."""

    patient: Member
    relatives: tuple[Member, ...] = ()
    #: Whether the genotypes bear out both of the patient's parents.
    parents_confirmed: bool = False

    @classmethod
    def alone(cls, sample: str, sex: Sex | None = None) -> "Family":
        """Return the family of a patient with no known relatives."""
        return cls(Member(sample, sex, affected=True))

    @property
    def proband(self) -> str:
        """The patient's sample."""
        return self.patient.id

    @property
    def sex(self) -> Sex | None:
        """The patient's sex."""
        return self.patient.sex

    @property
    def members(self) -> tuple[Member, ...]:
        """Everyone, the patient first."""
        return (self.patient, *self.relatives)

    @property
    def parents(self) -> list[Member]:
        """Those of the patient's parents who are named."""
        return [m for m in self.relatives if m.id in (self.patient.father, self.patient.mother)]

    @property
    def samples(self) -> list[str]:
        """The samples to read, the patient's first."""
        return [member.id for member in self.members if member.sequenced]

    def connected(self) -> "Family":
        """Keep those whom a chain of parents and children ties to the patient."""
        links = [{m.id, m.father or m.id, m.mother or m.id} for m in self.members]
        reached = {self.proband}
        while wider := [link for link in links if link & reached and link - reached]:
            reached = reached.union(*wider)
        return replace(self, relatives=tuple(m for m in self.relatives if m.id in reached))
