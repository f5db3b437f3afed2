"""Reading a variant that is written in HGVS, or as a gene and a protein change."""

import re
from typing import NamedTuple

from varsleuth.annotate.hgvs import THREE_LETTERS
from varsleuth.errors import InputError

_LONGEST_TEXT = 10_000
_RESIDUES = {name.upper(): letter for letter, name in THREE_LETTERS.items() if letter != "X"}
_RESIDUES |= {letter: letter for letter in _RESIDUES.values()} | {"X": "*", "STOP": "*"}
_RESIDUE = "|".join(map(re.escape, sorted(_RESIDUES, key=len, reverse=True)))
_OWNER = r"(?:(?P<owner>[\w.@-]+)(?: ?\((?P<gene>[\w.@-]+)\))?[ :]+)?"
_POINT = r"[-*]?\d{1,9}(?:[-+]\d{1,9})?"
_DNA = re.compile(
    rf"{_OWNER}(?P<level>[CNGM])\. ?(?P<first>{_POINT})(?:_(?P<last>{_POINT}))? ?"
    r"(?:(?P<ref>[ACGT]+) ?> ?(?P<alt>[ACGT]+)"
    r"|(?P<kind>DEL|DUP|(?=INS))(?P<old>[ACGT]*|\d+)(?:INS(?P<new>[ACGT]+))?)"
    r"(?:[ ,;]+\(?P\.\S+)?"
)
_PROTEIN = re.compile(
    rf"{_OWNER}(?:P\. ?)?\(?(?P<old>{_RESIDUE})(?P<number>\d{{1,6}})(?P<new>{_RESIDUE}|=)\)?"
)


class DnaChange(NamedTuple):
    """`old` is the bases that the text says are there, if it says. `kind` is >, DEL, DUP or INS."""

    owner: str
    gene: str | None
    level: str
    first: str
    last: str
    kind: str
    old: str
    new: str


class ProteinChange(NamedTuple):
    """One residue (from 1) for another, in one-letter codes."""

    owner: str
    gene: str | None
    old: str
    number: int
    new: str


def parse_change(text: str) -> DnaChange | ProteinChange:
    """Read a change in any letter case. `owner` is the transcript, gene or contig before it."""
    tidy = " ".join(text[:_LONGEST_TEXT].upper().replace("\N{MINUS SIGN}", "-").split())
    if found := _DNA.fullmatch(tidy):
        owner = found["owner"] or ("MT" if found["level"] == "M" else "")
        kind = ">" if found["ref"] else found["kind"] or "INS"
        old, new = found["ref"] or found["old"].strip("0123456789"), found["alt"] or found["new"]
        if owner and (kind != "INS" or (new and found["last"])) and not (kind == "DUP" and new):
            places = found["first"], found["last"] or found["first"]
            return DnaChange(owner, found["gene"], found["level"], *places, kind, old, new or "")
    elif (found := _PROTEIN.fullmatch(tidy)) and found["owner"]:
        old = _RESIDUES[found["old"]]
        new = _RESIDUES.get(found["new"], old)
        return ProteinChange(found["owner"], found["gene"], old, int(found["number"]), new)
    raise InputError(
        f"Cannot read {text[:80]!r} as a variant. Write it like NM_000141.5:c.1694A>C, "
        "FGFR2:c.1694A>C, chr10:g.121496701T>G, m.3243A>G or FGFR2 E565A."
    )
