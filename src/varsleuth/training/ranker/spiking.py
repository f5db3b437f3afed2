"""Putting a solved case's alleles into another person's calls."""

import re
import tempfile
import zlib
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import polars as pl

from varsleuth.api.assess import assess_alleles
from varsleuth.api.prepare import screen_for
from varsleuth.genome import Build, contig_code, trim_allele
from varsleuth.inheritance.noise import Noise, describe_calls
from varsleuth.inheritance.quality import call_quality
from varsleuth.inputs.vcf.reader import Vcf
from varsleuth.ranking.patient import Patient
from varsleuth.reference.pack import Data

_BASES = re.compile("[ACGTN]+")
_FIRST_ID = 2**31
_HEADER = "##fileformat=VCFv4.2\n#CHROM\tPOS\tID\tREF\tALT\tQUAL\tFILTER\tINFO\n"
_BORROWED = ("qual", "filter", "passed")


@dataclass(frozen=True)
class Spike:
    """A causal allele. `zygosity` is heterozygous, homozygous or hemizygous."""

    chrom: str
    pos: int
    ref: str
    alt: str
    zygosity: str

    @property
    def is_spelled(self) -> bool:
        """Whether the allele is written in bases, as a VCF needs."""
        return all(map(_BASES.fullmatch, (self.ref, self.alt)))

    @property
    def site(self) -> tuple[int, int, str, str]:
        """The contig code, and the trimmed position and bases."""
        return contig_code(self.chrom), *trim_allele(self.pos, self.ref, self.alt)


class Spiker:
    """Causal alleles, read and assessed once as any VCF's are, to put into many backgrounds."""

    def __init__(self, spikes: Iterable[Spike], data: Data, build: Build) -> None:
        spelled = (spike for spike in spikes if spike.is_spelled)
        sites = sorted({(spike.chrom, spike.pos, spike.ref, spike.alt) for spike in spelled})
        with tempfile.TemporaryDirectory() as folder:
            path = Path(folder) / "spikes.vcf"
            records = ("{}\t{}\t.\t{}\t{}\t.\t.\t.\n".format(*site) for site in sites)
            path.write_text(_HEADER + "".join(records))
            vcf = Vcf(path)
            alleles = vcf.read(screen=screen_for(data, build)).alleles
        alleles = alleles.with_columns(pl.col("allele_id") + _FIRST_ID)
        self.alleles = assess_alleles(alleles, vcf.header, data, build, None)
        ids = self.alleles.select("contig", "pos", "ref", "alt", "allele_id")
        self._ids = {tuple(site): allele_id for *site, allele_id in ids.iter_rows()}
        self._genes = self.alleles.select("allele_id", "gene_id").rows_by_key("allele_id")

    def allele_ids(self, spikes: Sequence[Spike]) -> list[int | None]:
        """Return each allele's id in a spiked patient, or None where the pipeline sets it aside."""
        return [self._ids.get(spike.site) for spike in spikes]

    def genes(self, spikes: Sequence[Spike]) -> set[int]:
        """Return the genes that the alleles touch."""
        return {gene for i in self.allele_ids(spikes) for (gene,) in self._genes.get(i, ())}

    def spiked(self, background: Patient, spikes: Sequence[Spike]) -> Patient:
        """Add the alleles, each with the call, QUAL and FILTER of a random coding record."""
        donors = background.derived(_donors)
        wanted = dict(zip(self.allele_ids(spikes), spikes, strict=True))
        wanted.pop(None, None)
        drawn = [
            _draw(donors[spike.zygosity == "heterozygous"], spike) for spike in wanted.values()
        ]
        calls = pl.concat([donors[True].clear(), *drawn]).with_columns(
            allele_id=pl.Series(list(wanted), dtype=pl.UInt32)
        )
        alleles = self.alleles.drop(_BORROWED, strict=False).join(
            calls.select("allele_id", *_BORROWED), on="allele_id"
        )
        own = calls.select(background.genotypes.columns)
        quality = background.derived(_noise).quality(_described(alleles, own, background))
        others = background.alleles.filter(~pl.col("key").is_in(alleles["key"].implode()))
        return replace(
            background,
            alleles=pl.concat([others, alleles.with_columns(quality)], how="diagonal_relaxed"),
            genotypes=pl.concat([background.genotypes, own]),
        )


def _described(alleles: pl.DataFrame, genotypes: pl.DataFrame, person: Patient) -> pl.DataFrame:
    sample = person.family.proband
    fixed = call_quality(alleles, genotypes, sample)["quality"]
    return describe_calls(alleles.with_columns(fixed), genotypes.filter(sample=sample))


def _noise(background: Patient) -> Noise:
    return Noise.learn(_described(background.alleles, background.genotypes, background))


def _draw(pool: pl.DataFrame, spike: Spike) -> pl.DataFrame:
    """Draw by hash, so that every method meets the same patient."""
    return pool.slice(zlib.crc32(repr(spike.site).encode()) % len(pool), 1)


def _donors(background: Patient) -> dict[bool, pl.DataFrame]:
    """Return the unphased calls of coding alleles, by whether they are heterozygous."""
    coding = background.alleles.filter(pl.col("cds_pos").is_not_null(), alt_count=1)
    calls = (
        coding.select("allele_id", *_BORROWED)
        .unique("allele_id")
        .join(background.genotypes.filter(ploidy=2), on="allele_id")
        .with_columns(phase_set=pl.lit(None, pl.String), haplotype=pl.lit(None, pl.UInt8))
        .sort("allele_id")
    )
    return {True: calls.filter(copies=1), False: calls.filter(copies=2)}
