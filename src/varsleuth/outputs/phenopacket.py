"""A case and its best candidates as a GA4GH Phenopacket, version 2."""

from typing import Any

import polars as pl

from varsleuth.genome import MT
from varsleuth.inheritance.schema import Flag, Mode
from varsleuth.outputs.exomiser import class_name
from varsleuth.outputs.report.disclosure import nameable
from varsleuth.outputs.result import Result
from varsleuth.reference.genes import Genes
from varsleuth.reference.ontology import Ontology
from varsleuth.reference.pack import Data

#: Those of this many best genes that the report would name are interpreted.
INTERPRETED_GENES = 10

_Message = dict[str, Any]
_OBO = "http://purl.obolibrary.org/obo/"
#: The name, address and id stem of each vocabulary, by its prefix.
_RESOURCES = {
    "HP": ("Human Phenotype Ontology", f"{_OBO}hp.owl", f"{_OBO}HP_"),
    "MP": ("Mammalian Phenotype Ontology", f"{_OBO}mp.owl", f"{_OBO}MP_"),
    "GENO": ("Genotype Ontology", f"{_OBO}geno.owl", f"{_OBO}GENO_"),
    "SO": ("Sequence Ontology", f"{_OBO}so.owl", f"{_OBO}SO_"),
    "MONDO": ("Mondo Disease Ontology", f"{_OBO}mondo.owl", f"{_OBO}MONDO_"),
    "OMIM": ("OMIM", "https://www.omim.org", "https://www.omim.org/entry/"),
    "ORPHA": ("Orphanet", "https://www.orpha.net", "http://www.orpha.net/ORDO/Orphanet_"),
    "DECIPHER": (
        "DECIPHER",
        "https://www.deciphergenomics.org",
        "https://www.deciphergenomics.org/syndrome/",
    ),
    "HGNC": (
        "HUGO Gene Nomenclature Committee",
        "https://www.genenames.org",
        "https://www.genenames.org/data/gene-symbol-report/#!/hgnc_id/",
    ),
    "NCBIGene": (
        "NCBI Gene",
        "https://www.ncbi.nlm.nih.gov/gene",
        "https://www.ncbi.nlm.nih.gov/gene/",
    ),
}
_ANY_DISEASE = {"id": "MONDO:0000001", "label": "disease"}
_STATES = {
    "heterozygous": "GENO:0000135",
    "homozygous": "GENO:0000136",
    "hemizygous": "GENO:0000134",
    "homoplasmic": "GENO:0000602",
    "heteroplasmic": "GENO:0000603",
}
_STRUCTURAL_TYPES = {
    "DEL": ("SO:0000159", "deletion"),
    "DUP": ("SO:1000035", "duplication"),
    "INS": ("SO:0000667", "insertion"),
    "INV": ("SO:1000036", "inversion"),
    "CNV": ("SO:0001019", "copy_number_variation"),
    "BND": ("SO:0001021", "chromosome_breakpoint"),
}


def phenopacket(result: Result, data: Data) -> _Message:
    """Return the JSON. Its genes are candidates, in progress: only a person can call one causal."""
    summary = result.summary
    subject = summary["case"]["subject"] or summary["sample"]
    genes = nameable(result.genes.head(INTERPRETED_GENES), result, data).to_dicts()
    return {
        "id": f"varsleuth-{subject}",
        "subject": {"id": subject, "sex": (summary["sex"] or "unknown_sex").upper()},
        "phenotypicFeatures": [
            *({"type": _term(term, data)} for term in summary["case"]["terms"]),
            *({"type": _term(t, data), "excluded": True} for t in summary["case"]["excluded"]),
        ],
        "interpretations": [_interpretation(gene, subject, result, data) for gene in genes],
        "metaData": _meta_data(summary),
    }


def _term(term: str, data: Data) -> _Message:
    ontology = data.view(Ontology, "mouse") if term.startswith("MP:") else data.view(Ontology)
    return {"id": term, "label": ontology.label(term)}


def _interpretation(gene: dict[str, Any], subject: str, result: Result, data: Data) -> _Message:
    alleles = (
        result.variants.filter(rank=gene["candidate"])
        .with_columns(class_name("acmg_class").fill_null("NOT_PROVIDED"))
        .to_dicts()
    )
    disease = {"id": gene["disease"], "label": gene["disease_name"] or gene["disease"]}
    calls = [
        {
            "subjectOrBiosampleId": subject,
            "interpretationStatus": "CANDIDATE",
            "variantInterpretation": {
                "acmgPathogenicityClassification": allele["acmg_class"],
                "variationDescriptor": _descriptor(allele, result, data),
            },
        }
        for allele in alleles
    ]
    return {
        "id": f"{subject}-{gene['rank']}-{gene['gene']}",
        "progressStatus": "IN_PROGRESS",
        "diagnosis": {
            "disease": disease if gene["disease"] else _ANY_DISEASE,
            "genomicInterpretations": calls,
        },
        "summary": f"{gene['gene']} is VarSleuth's gene number {gene['rank']}, with probability "
        f"{gene['probability']:.3g} ({gene['inheritance'].replace('_', ' ')}). No person has "
        "reviewed it or its ACMG class.",
    }


def _descriptor(allele: dict[str, Any], result: Result, data: Data) -> _Message:
    record = {name: allele[name] for name in ("chrom", "pos", "ref", "alt")}
    state = _state(allele, result)
    descriptor: _Message = {
        "id": "{chrom}-{pos}-{ref}-{alt}".format_map(allele),
        "geneContext": _gene(allele, data),
        "vcfRecord": {"genomeAssembly": result.summary["build"], **record},
        "moleculeContext": "genomic",
        "allelicState": {"id": _STATES[state], "label": state},
    }
    if allele["hgvs_c"] and not allele["hgvs_c"].startswith("m."):
        value = f"{allele['transcript']}:{allele['hgvs_c']}"
        descriptor["expressions"] = [{"syntax": f"hgvs.{allele['hgvs_c'][0]}", "value": value}]
    if kind := _STRUCTURAL_TYPES.get(allele["kind"]):
        descriptor["structuralType"] = {"id": kind[0], "label": kind[1]}
        descriptor["vcfRecord"]["info"] = f"SVTYPE={allele['kind']};END={allele['end']}"
    return descriptor


def _gene(allele: dict[str, Any], data: Data) -> _Message:
    hgnc = data.view(Genes).table.filter(gene_id=allele["gene_id"])["hgnc_id"].first()
    entrez = f"NCBIGene:{allele['gene_id']}"
    named = {"valueId": f"HGNC:{str(hgnc).removeprefix('HGNC:')}", "alternateIds": [entrez]}
    return {"symbol": allele["gene"], **(named if hgnc else {"valueId": entrez})}


def _state(allele: dict[str, Any], result: Result) -> str:
    own = pl.col("sample") == result.summary["sample"]
    call = result.genotypes.filter(own, allele_id=allele["allele_id"]).row(0, named=True)
    alone = call["copies"] == call["ploidy"]
    if allele["contig"] == MT:
        return "heteroplasmic" if Flag.HETEROPLASMIC in allele["flags"] else "homoplasmic"
    if alone and (allele["inheritance"] == Mode.X_LINKED or call["ploidy"] == 1):
        return "hemizygous"
    if alone and Flag.UNDER_DELETION in allele["flags"]:
        return "hemizygous"
    return "homozygous" if alone else "heterozygous"


def _meta_data(summary: dict[str, Any]) -> _Message:
    versions = {source["source"]: source["version"] for source in summary["data"]}
    known = {"HP": versions["hpo"], "MP": versions.get("mouse"), "HGNC": versions["genes"]}
    return {
        "created": summary["created"].replace("+00:00", "Z"),
        "createdBy": f"VarSleuth {summary['varsleuth']}",
        "resources": [
            {
                "id": prefix.lower(),
                "name": name,
                "url": url,
                "version": known.get(prefix) or "unknown",
                "namespacePrefix": prefix,
                "iriPrefix": stem,
            }
            for prefix, (name, url, stem) in _RESOURCES.items()
        ],
        "phenopacketSchemaVersion": "2.0",
    }
