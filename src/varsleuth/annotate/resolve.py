"""From HGVS, or a gene and a protein change, to alleles of the genome."""

import re
from collections import Counter
from pathlib import Path

import numpy as np
import polars as pl

from varsleuth.annotate.changes import DnaChange, ProteinChange, parse_change
from varsleuth.annotate.codons import OPTION_WEIGHTS, OPTIONS, RESIDUES, WHOLE
from varsleuth.annotate.context import Context
from varsleuth.annotate.hgvs import THREE_LETTERS
from varsleuth.annotate.placement import pair_up
from varsleuth.errors import InputError
from varsleuth.genome import CONTIG_LENGTHS, MT, Build, contig_code, trim_alleles
from varsleuth.reference.alignment import left_align
from varsleuth.reference.dna import BASE_LETTERS, CODONS, TRANSLATION, UNKNOWN, N, on_strand
from varsleuth.reference.genes import Genes
from varsleuth.reference.pack import Data

#: The most bases that a change may delete or duplicate.
LONGEST_CHANGE = 100_000

RESOLVED = pl.Schema(
    {
        "contig": pl.UInt8,
        "pos": pl.Int32,
        "ref": pl.String,
        "alt": pl.String,
        # The gene that the text names, and the new residue if it is a protein change.
        "gene_id": pl.UInt32,
        "aa_alt": pl.String,
        # How likely each allele is the one meant. They sum to 1, the likeliest first.
        "share": pl.Float32,
    }
)

_Allele = tuple[int, str, str]
_PAIRED = str.maketrans("ACGT", "TGCA")
# The version of each chromosome's RefSeq accession in GRCh37. In GRCh38 it is one more.
_VERSIONS = (10, 11, 11, 11, 9, 11, 13, 10, 11, 10, 9, 11, 10, 8, 9, 9, 10, 9, 9, 10, 8, 10, 10, 9)


def resolve_change(text: str, data: Data, build: Build, fasta: Path | None = None) -> pl.DataFrame:
    """Return the frame `RESOLVED`: one allele, or each that would make a protein change.

    A base that no installed sequence gives, such as the one before a deletion, is N.
    """
    change, context = parse_change(text), data.view(Context, build, fasta)
    gene_id = residue = None
    try:
        if isinstance(change, DnaChange) and change.level in "GM":
            contig = _contig(change.owner, build, data)
            shares = {_genomic(change, contig, context, build): 1.0}
        else:
            transcript = _transcript(change, context, data.view(Genes))
            contig = int(context.transcripts.contig[transcript])
            gene_id = int(context.transcripts.gene_id[transcript])
            if isinstance(change, ProteinChange):
                shares, residue = _protein(change, transcript, context), change.new
            else:
                shares = {_transcribed(change, transcript, context): 1.0}
    except InputError as error:
        raise InputError(f"{text.strip()[:80]}: {error}") from None
    total = sum(shares.values())
    rows = [(contig, *allele, gene_id, residue, share / total) for allele, share in shares.items()]
    alleles = trim_alleles(pl.DataFrame(rows, RESOLVED, orient="row"))
    return left_align(alleles, data, build, fasta).sort(
        "share", descending=True, maintain_order=True
    )


def _contig(name: str, build: Build, data: Data) -> int:
    genes = data.view(Genes)
    contig = contig_code(name) or MT * (name.startswith("MT-") and genes.resolve(name) is not None)
    if not contig:
        raise InputError(f"{name} is no chromosome. Put one, such as chr10, before g.")
    if contig != MT and name.startswith("NC_"):
        version = _VERSIONS[contig - 1] + (build == "GRCh38")
        if int(name.partition(".")[2]) != version:
            raise InputError(
                f"{name} is not of {build}, where it has version {version}. "
                "Check whether it is GRCh37 or GRCh38, and give that as --build."
            )
    return contig


def _transcript(change: DnaChange | ProteinChange, context: Context, genes: Genes) -> int:
    """Return the transcript named, in any version, or the gene's first that has the residue."""
    table, stem = context.transcripts.table, change.owner.partition(".")[0]
    names = pl.col("name", "ensembl")
    same = (names == stem) | names.str.starts_with(f"{stem}.")
    rows = table.select(pl.any_horizontal(same).arg_true()).to_series().to_list()
    if not rows and (gene_id := genes.resolve(change.owner)):
        rows = (table["gene_id"] == gene_id).arg_true().to_list()
    if not rows:
        owned = table.filter(gene_id=genes.resolve(change.gene or "") or 0)["name"]
        hint = f"Those of {change.gene} are {', '.join(owned)}" if len(owned) else "Check the name"
        raise InputError(
            f"{change.owner} is no gene or transcript that is installed. {hint}, or add "
            "transcripts with `varsleuth data import transcripts`."
        )
    if isinstance(change, DnaChange):
        return int(rows[0])
    models = context.transcripts
    letters = context.residues(np.array(rows), np.full(len(rows), change.number - 1))
    letters[(change.number > models.cds_length[rows] // 3) | (change.number < 1)] = 0
    fitting = [row for row, letter in zip(rows, letters, strict=True) if letter == ord(change.old)]
    if fitting:
        return int(fitting[0])
    name, number = table["name"][rows[0]], change.number
    if letters[0] == UNKNOWN:
        raise InputError(f"residue {number} of {name} is not known. Give --reference, or HGVS c.")
    found = f"has {THREE_LETTERS[chr(letters[0])]} at" if letters[0] else "has no residue"
    raise InputError(f"{name} {found} {number}. Check the gene, the isoform and the position.")


def _protein(change: ProteinChange, transcript: int, context: Context) -> dict[_Allele, float]:
    """Weigh the alleles that change the fewest bases of each codon that may be there."""
    models, own = context.transcripts, np.full(3, transcript)
    codon = change.number - 1
    (reading,) = context.readings(own[:1], np.array([codon]))
    places = models.coordinates(
        own, models.cds_start[transcript] + 3 * codon + np.arange(3)
    ).tolist()
    meanings = TRANSLATION[int(context.mitochondrial[transcript])]
    targets = [CODONS[number] for number in np.flatnonzero(WHOLE & (meanings == ord(change.new)))]
    by_distance: dict[int, Counter[_Allele]] = {}
    for option, weight in zip(OPTIONS[reading], OPTION_WEIGHTS[reading], strict=True):
        for target in targets if weight else ():
            changed = [phase for phase in range(3) if CODONS[option][phase] != target[phase]]
            if changed and places[changed[-1]] - places[changed[0]] == changed[-1] - changed[0]:
                span = slice(changed[0], changed[-1] + 1)
                allele = _forward(places[span.start], CODONS[option][span], target[span])
                by_distance.setdefault(len(changed), Counter())[allele] += weight
    if not by_distance:
        old, new = THREE_LETTERS[chr(RESIDUES[reading])], THREE_LETTERS[change.new]
        raise InputError(f"no change within one exon turns this {old} into {new}. Give HGVS c.")
    return dict(by_distance[min(by_distance)])


def _forward(coordinate: int, old: str, new: str) -> _Allele:
    """Turn a change along a transcript, from a coordinate on, into one along the genome."""
    if coordinate > 0:
        return coordinate, old, new
    return 1 - coordinate - len(old), old.translate(_PAIRED)[::-1], new.translate(_PAIRED)[::-1]


def _transcribed(change: DnaChange, transcript: int, context: Context) -> _Allele:
    first, last = (_coordinate(point, change, transcript, context) for point in change[3:5])
    own = np.full(_span(first, last) + 2, transcript)
    bases = context.likely_dna(own, np.arange(first - 1, last + 2))
    return _edit(change, first, BASE_LETTERS[bases].tobytes().decode())


def _coordinate(point: str, change: DnaChange, transcript: int, context: Context) -> int:
    models, own = context.transcripts, np.array([transcript])
    digits, *steps = re.findall(r"[-+]?\d+", point)
    number, step = int(digits), int(steps[0]) if steps else 0
    start, length = int(models.cds_start[transcript]), int(models.cds_length[transcript])
    if change.level == "N" or not length:
        start, length = 0, int(models.length[transcript])
    name = models.table["name"][transcript]
    if point.startswith("*"):
        number += length
    elif number == 0 or number > length:
        raise InputError(f"{name} has no position {point}: it runs from 1 to {length}.")
    coordinate = int(models.coordinates(own, np.array([start + number - (number > 0)]))[0])
    beside = models.locate(own, np.array([coordinate + np.sign(step)]))
    if step and not beside.outside[0]:
        raise InputError(f"{name} has no intron at {point}. Check the transcript.")
    return coordinate + step


def _genomic(change: DnaChange, contig: int, context: Context, build: Build) -> _Allele:
    length = CONTIG_LENGTHS[build][contig - 1]
    if not all(point.isdigit() and 0 < int(point) <= length for point in change[3:5]):
        raise InputError(f"a position must be from 1 to {length:,} on {build}.")
    first, last = int(change.first), int(change.last)
    contigs, pos = np.full(_span(first, last) + 2, contig, np.uint8), np.arange(first - 1, last + 2)
    bases = context.genome.bases(contigs, pos)
    rows, transcripts = pair_up(context.transcripts, contigs, pos, pos, minor=False)
    strand = context.transcripts.strand[transcripts]
    likely = on_strand(context.likely_dna(transcripts, pos[rows] * strand), strand)
    bases[rows[likely != N]] = likely[likely != N]
    return _edit(change, first, BASE_LETTERS[bases].tobytes().decode())


def _span(first: int, last: int) -> int:
    if not 0 <= last - first < LONGEST_CHANGE:
        raise InputError(f"a range must run forwards, over at most {LONGEST_CHANGE:,} bases.")
    return last - first + 1


def _edit(change: DnaChange, first: int, flanked: str) -> _Allele:
    """Apply a change to its bases, which come with one more on each side, and anchor it."""
    before, found, after = flanked[0], flanked[1:-1], flanked[-1]
    old = change.old or found
    if change.kind == "INS" and len(found) != 2:
        raise InputError("an insertion goes between two neighbouring bases, as in c.10_11insA.")
    if not re.fullmatch(found.replace("N", "."), old):
        there = f"{found[:20]} there" if len(found) == len(old) else f"a length of {len(found)}"
        raise InputError(
            f"the reference has {there}, not {old[:20]}. Check the transcript and build."
        )
    if change.kind == "INS":
        first, before, after, old, new = first + 1, found[0], found[1], "", change.new
    elif change.kind == "DUP":
        after, old, new = old[0], "", old
    else:
        new = change.new
    if old and new:
        return _forward(first, old, new)
    if first > 0:
        return _forward(first - 1, before + old, before + new)
    return _forward(first, old + after, new + after)


def as_written(outcomes: pl.DataFrame, resolved: pl.DataFrame) -> pl.DataFrame:
    """Keep the outcomes that a protein change states, given `RESOLVED` rows with `allele_id`.

    Outcomes in other genes, and those of other alleles, stay as they are.
    """
    pair = ["allele_id", "gene_id"]
    stated = outcomes.join(resolved, [*pair, "aa_alt"], "semi")
    stated = stated.with_columns(pl.col("outcome_p") / pl.col("outcome_p").sum().over(pair))
    return pl.concat([stated, outcomes.join(stated, pair, "anti")])
