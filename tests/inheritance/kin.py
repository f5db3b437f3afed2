"""Small families and their calls."""

import polars as pl

from tests.builders import write_vcf
from varsleuth.inheritance.candidates import find_candidates
from varsleuth.inheritance.family import Family, Member
from varsleuth.inputs.vcf.reader import Vcf

REF, HET, HOM = "0/0:40,0:40:99", "0/1:20,20:40:99", "1/1:0,40:40:99"
ON_X = 50_000_000


def trio(sex="male", *, father=False, mother=False, siblings=()):
    """A child and both parents, who are well unless said. `siblings` says which are ill."""
    relatives = [Member("dad", "male", father), Member("mum", "female", mother)]
    relatives += [Member(f"sib{n}", sex, ill, "dad", "mum") for n, ill in enumerate(siblings)]
    return Family(Member("kid", sex, True, "dad", "mum"), tuple(relatives))


def read(tmp_path, records, family):
    path = write_vcf(tmp_path / "family.vcf", records, family.samples)
    return Vcf(path).read(family.samples)


def candidates_of(calls, family, gene_id=1):
    """The candidates of alleles that all lie in one gene, with each allele's position."""
    scored = calls.alleles.with_columns(gene_id=pl.lit(gene_id, pl.UInt32), merit=pl.col("qual"))
    found = find_candidates(scored, calls.genotypes, family, "GRCh38")
    places = dict(calls.alleles.select("allele_id", "pos").iter_rows())
    return found.with_columns(
        pos=pl.col("allele_id").replace_strict(places, default=None),
        partner_pos=pl.col("partner_id").replace_strict(places, default=None),
    )


def only(found, inheritance, **more):
    """The one candidate of a mode."""
    (row,) = found.filter(inheritance=inheritance, **more).iter_rows(named=True)
    return row
