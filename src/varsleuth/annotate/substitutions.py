"""The outcomes of changing one base."""

from functools import cache

import numpy as np
import polars as pl

from varsleuth.annotate import codons, hgvs
from varsleuth.annotate.context import Context
from varsleuth.annotate.outcomes import Change, describe
from varsleuth.annotate.placement import CODING, pair_up, point_parts
from varsleuth.annotate.terms import Term
from varsleuth.reference.dna import BASES, N, on_strand
from varsleuth.reference.ragged import Bytes, Ints, expand
from varsleuth.reference.transcripts import Place

#: The type to which REF and ALT of a substitution are cast, so that their codes are `dna`'s.
BASE = pl.Enum(BASES[:N])

_ARROWS = pl.Series([f"{ref}>{alt}" for ref in BASES[:N] for alt in BASES[:N]])


def substitution_outcomes(
    context: Context, alleles: pl.DataFrame, minor: bool = True
) -> pl.DataFrame:
    """Return `describe`'s frame for alleles whose `ref` and `alt` are of the type `BASE`."""
    models = context.transcripts
    contig, pos = alleles["contig"].to_numpy(), alleles["pos"].to_numpy()
    rows, transcript = pair_up(models, contig, pos, pos, minor)
    strand = models.strand[transcript]
    coordinate = pos[rows] * strand
    forward = [alleles[name].to_physical().to_numpy()[rows] for name in ("ref", "alt")]
    ref, alt = (on_strand(bases, strand) for bases in forward)
    part = point_parts(models, transcript, coordinate)

    coding = np.flatnonzero(part.term == CODING)
    codon, phase = np.divmod(part.offset - models.cds_start[transcript], 3)
    readings = context.readings(transcript[coding], codon[coding])
    keys = codons.substitution_keys(readings, phase[coding], ref[coding], alt[coding])
    table = codons.substitutions()
    found = context.dna(transcript, coordinate)
    conflict = (found != N) & (found != ref)
    conflict[coding] |= table.conflict[keys]

    first, count = np.full(len(rows), len(table.term)), np.ones(len(rows), np.intp)
    first[coding], count[coding] = table.first[keys], table.size[keys]
    pairs, steps = expand(count)
    outcome = first[pairs] + steps
    change = _protein_changes(context, transcript[pairs], codon[pairs], outcome)

    arrow = np.where(context.mitochondrial[transcript], _arrow(*forward), _arrow(ref, alt))
    place = hgvs.positions(models, transcript, Place(part.exon, part.offset, part.outside))
    text = pl.concat_str(hgvs.prefixes(models, transcript), place, _ARROWS.gather(arrow))
    named = pl.select(
        allele_id=alleles["allele_id"].gather(rows), hgvs_c=text, ref_conflict=conflict
    )
    return describe(models, named, transcript, part, pairs, change)


def _arrow(ref: Bytes, alt: Bytes) -> Bytes:
    return ref * np.uint8(N) + alt


@cache
def _outcome_texts() -> pl.DataFrame:
    """The residues of each outcome, and HGVS before and after the position. The last is null."""
    table = codons.substitutions()
    old, new = (pl.Series(list(letters.tobytes().decode())) for letters in (table.old, table.new))
    texts = pl.DataFrame({"old": old, "new": new}).select(pl.all().replace("X", None))
    after = (
        pl.when(pl.col("old") == pl.col("new"))
        .then(pl.lit("="))
        .when(old="*")
        .then(hgvs.three_letters(pl.col("new")) + "extTer?")
        .otherwise(hgvs.three_letters(pl.col("new")))
    )
    texts = texts.with_columns(before="p." + hgvs.three_letters(pl.col("old")), after=after)
    return pl.concat([texts, texts.clear(1)], rechunk=True)


def _protein_changes(context: Context, transcript: Ints, codon: Ints, outcome: Ints) -> Change:
    """An `outcome` past the end of the table stands for a change outside the CDS."""
    table = codons.substitutions()
    coding = outcome < len(table.term)
    term = table.term.take(outcome, mode="clip")
    texts = _outcome_texts()[outcome].with_columns(place=codon + 1)
    hgvs_p = texts.select(pl.concat_str("before", "place", "after")).to_series()

    starts = np.flatnonzero(coding & (codon == 0))
    starts = starts[context.transcripts.has_start[transcript[starts]]]
    lost = starts[term[starts] != Term.SYNONYMOUS]
    term[starts] = Term.START_RETAINED
    term[lost] = Term.START_LOST
    if len(lost):
        hgvs_p.scatter(lost, "p.Met1?")
    probability = np.append(table.probability, np.float32(1))[outcome]
    return Change(coding, term, probability, codon, codon, texts["old"], texts["new"], hgvs_p)
