"""What differs between the circumstances of two runs, and which evidence each change can move."""

from dataclasses import dataclass
from typing import Any

from varsleuth.outputs.result import Result

#: The terms of the score that a kind of source feeds. `ranked` is whether an allele is looked at.
_FED = {
    "hpo": ("prior", "phenotype", "inheritance"),
    **dict.fromkeys(("validity", "mondo"), ("prior", "allele", "inheritance")),
    **dict.fromkeys(("animal", "mappings", "network", "pathways", "families"), ("phenotype",)),
    **dict.fromkeys(("genes", "constraint"), ("prior", "allele", "healthy_carriers")),
    **dict.fromkeys(("proteins", "residues", "weights", "dosage"), ("allele",)),
    **dict.fromkeys(("transcripts", "genome", "mitochondrion"), ("allele", "ranked")),
    "clinvar": ("clinvar", "allele", "rarity", "ranked"),
    "frequencies": ("rarity", "call_quality", "healthy_carriers"),
}
#: What any other source is taken for: a predictor's scores.
_PREDICTED = ("allele", "ranked")


@dataclass(frozen=True)
class Change:
    """A change, and the terms of the score that it feeds. With no `terms`, it may move any."""

    text: str
    terms: tuple[str, ...] = ()

    def feeds(self, term: str) -> bool:
        """Whether the change can have moved a term."""
        return not self.terms or term in self.terms


def changes_between(earlier: Result, later: Result) -> list[Change]:
    """List the sources, inputs and options that differ."""
    old, new = earlier.summary, later.summary
    changes = _sources(earlier, later)
    if any(set(old["case"][name]) != set(new["case"][name]) for name in ("terms", "excluded")):
        changes.append(Change("the patient's terms", ("prior", "phenotype", "inheritance")))
    if old["family"] != new["family"]:
        changes.append(Change("the family", ("segregation", "inheritance")))
    if any(old["counts"][name] != new["counts"][name] for name in ("records", "alleles")):
        changes.append(Change("the VCF", ("ranked", "call_quality", "inheritance", "segregation")))
    before = {"build": old["build"], "VarSleuth": old["varsleuth"], **old["options"]}
    after = {"build": new["build"], "VarSleuth": new["varsleuth"], **new["options"]}
    changes += [
        Change(f"{name} {before.get(name)} to {value}")
        for name, value in after.items()
        if value != before.get(name) and name != "highlight"
    ]
    if old["inputs"].get("reference") != new["inputs"].get("reference"):
        changes.append(Change("the reference genome", _FED["genome"]))
    return changes


def _sources(earlier: Result, later: Result) -> list[Change]:
    old, new = ({s["source"]: s for s in run.summary["data"]} for run in (earlier, later))
    counted = {
        name for run in (earlier, later) for name in run.variants["frequency_source"].unique()
    }
    changes = []
    for label, source in (old | new).items():
        if text := _difference(old.get(label), new.get(label)):
            name = label.partition(".")[0]
            role = "frequencies" if name in counted else name if name in _FED else source["kind"]
            changes.append(Change(f"{name} {text}", _FED.get(role, _PREDICTED)))
    return changes


def _difference(old: dict[str, Any] | None, new: dict[str, Any] | None) -> str | None:
    if old is None or new is None:
        return f"{new['version']} added".strip() if new else "removed"
    if old["version"] != new["version"]:
        return f"{old['version']} to {new['version']}"
    return "replaced" if old["checksum"] != new["checksum"] else None
