"""A synthetic patient: achondroplasia's usual allele among made-up missense variants."""

from pathlib import Path

import numpy as np
import polars as pl

from varsleuth.genome import CONTIG_LENGTHS, CONTIG_NAMES, X
from varsleuth.reference.pack import Data
from varsleuth.reference.proteins import Proteins
from varsleuth.reference.transcripts import Transcripts

TERMS = {
    "HP:0008905": "short upper arms and thighs",
    "HP:0000256": "a large head",
    "HP:0002007": "a prominent forehead",
    "HP:0004060": "trident hands",
}
_CAUSAL = {"contig": 4, "pos": 1804392, "ref": "G", "alt": "A", "frequency": 0.0}
_SIZE, _SEED = 1500, 1
#: Each of these residues has one middle base in all its codons, so REF is known without the DNA.
_MIDDLE_BASES = {"T": "FLIMV", "C": "PTA", "A": "YHQNKDE", "G": "CWRG"}
_TRANSITIONS = {"A": "G", "G": "A", "C": "T", "T": "C"}
_COMPLEMENTS = {"A": "T", "T": "A", "C": "G", "G": "C"}
_META = (
    "##fileformat=VCFv4.2",
    "##source=varsleuth demo: synthetic, and so are the frequencies",
    '##INFO=<ID=gnomAD_AF,Number=A,Type=Float,Description="Population frequency">',
    '##FORMAT=<ID=GT,Number=1,Type=String,Description="Genotype">',
    '##FORMAT=<ID=AD,Number=R,Type=Integer,Description="Reads of each allele">',
)


def write_demo_vcf(path: Path, data: Data) -> None:
    """Write the patient's calls, on GRCh38."""
    rng = np.random.default_rng(_SEED)
    alleles = pl.concat([_background(data, rng), pl.DataFrame(_CAUSAL)], how="vertical_relaxed")
    lengths = zip(CONTIG_NAMES[:X], CONTIG_LENGTHS["GRCh38"][:X], strict=True)
    lines = [*_META, *(f"##contig=<ID=chr{name},length={length}>" for name, length in lengths)]
    lines.append("#CHROM\tPOS\tID\tREF\tALT\tQUAL\tFILTER\tINFO\tFORMAT\tdemo")
    for contig, pos, ref, alt, frequency in alleles.sort("contig", "pos").iter_rows():
        depth = int(rng.integers(30, 90))
        reads = rng.binomial(depth, 0.5)
        call = f"1/1:0,{depth}" if rng.random() < frequency else f"0/1:{depth - reads},{reads}"
        site = f"chr{CONTIG_NAMES[contig - 1]}\t{pos}\t.\t{ref}\t{alt}"
        lines.append(f"{site}\t500\tPASS\tgnomAD_AF={frequency:.2g}\tGT:AD\t{call}")
    path.write_text("\n".join(lines) + "\n")


def _background(data: Data, rng: np.random.Generator) -> pl.DataFrame:
    """Draw transitions at the middle bases of random codons, most of them common."""
    models = data.view(Transcripts, "GRCh38")
    eligible = np.flatnonzero(models.first & (models.cds_length > 0) & (models.contig < X))
    transcript = rng.choice(eligible, _SIZE)
    codon = rng.integers(1, models.protein_length[transcript])
    residue = models.residues(transcript, codon)
    letters = data.view(Proteins).letters(models.gene_id[transcript], residue)
    middle = {letter: base for base, residues in _MIDDLE_BASES.items() for letter in residues}
    base = pl.Series(list(letters.tobytes().decode())).replace_strict(middle, default=None)
    coordinate = models.coordinates(transcript, models.cds_start[transcript] + 3 * codon + 1)
    ref = base.zip_with(pl.Series(coordinate > 0), base.replace(_COMPLEMENTS))
    columns = {
        "contig": models.contig[transcript],
        "pos": np.abs(coordinate),
        "ref": ref,
        "alt": ref.replace(_TRANSITIONS),
        "frequency": 10 ** -rng.exponential(1.3, _SIZE).clip(0.1, 5.3),
    }
    return pl.DataFrame(columns).drop_nulls()
