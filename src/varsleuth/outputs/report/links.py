"""Addresses of other sites' pages on a gene, a disease or an allele."""

from collections.abc import Mapping
from typing import Any
from urllib.parse import quote

from varsleuth.genome import CONTIG_NAMES, MT, Build

_DISEASE_SITES = {
    "OMIM": "https://omim.org/entry/{}",
    "ORPHA": "https://www.orpha.net/en/disease/detail/{}",
    "DECIPHER": "https://www.deciphergenomics.org/syndrome/{}",
}
_GNOMAD_SETS = {"GRCh37": "gnomad_r2_1", "GRCh38": "gnomad_r4"}
_UCSC_BUILDS = {"GRCh37": "hg19", "GRCh38": "hg38"}


def gene_links(gene: Mapping[str, Any], disease: str | None) -> dict[str, str]:
    """Return addresses by site for a row of `Genes.table`, and for its disease."""
    links = {}
    prefix, _, number = (disease or "").partition(":")
    if disease and prefix in _DISEASE_SITES:
        links[disease] = _DISEASE_SITES[prefix].format(quote(number))
    links["NCBI Gene"] = f"https://www.ncbi.nlm.nih.gov/gene/{gene['gene_id']}"
    if gene["uniprot"]:
        links["UniProt"] = f"https://www.uniprot.org/uniprotkb/{quote(gene['uniprot'])}"
    return links


def clinvar_link(clinvar_id: int) -> str:
    """Return the address of a ClinVar variation."""
    return f"https://www.ncbi.nlm.nih.gov/clinvar/variation/{clinvar_id}/"


def allele_links(allele: Mapping[str, Any], build: Build) -> dict[str, str]:
    """Return addresses by site for an allele."""
    links, chrom = {}, CONTIG_NAMES[allele["contig"] - 1]
    if allele["clinvar_id"]:
        links["ClinVar"] = clinvar_link(allele["clinvar_id"])
    if allele["contig"] == MT:  # gnomAD 2 and hg19 have no rCRS, which both builds here use.
        chrom, build = "M", "GRCh38"
    if allele["kind"] == "small":
        name = quote("{}-{pos}-{ref}-{alt}".format(chrom, **allele))
        links["gnomAD"] = (
            f"https://gnomad.broadinstitute.org/variant/{name}?dataset={_GNOMAD_SETS[build]}"
        )
    links["UCSC"] = (
        f"https://genome.ucsc.edu/cgi-bin/hgTracks?db={_UCSC_BUILDS[build]}"
        f"&position=chr{chrom}:{allele['pos']}-{allele['end']}"
    )
    return links
