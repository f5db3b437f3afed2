import polars as pl
import pytest

import varsleuth
from tests.builders import record, write_vcf
from tests.evidence import alleles_of, evidence_of, info_lines
from varsleuth.annotate.consequence import annotate
from varsleuth.annotate.known_changes import clinvar_changes
from varsleuth.annotate.residues import known_residues
from varsleuth.api.data import import_source

# MT-ND1 starts at 3307, and its sequence is embedded. Its codon 2 is CCC, and its codon 3 is ATG.
ND1 = 4535


@pytest.fixture(scope="module")
def pack(tmp_path_factory):
    folder = tmp_path_factory.mktemp("pack")
    reviewed = "CLNREVSTAT=reviewed_by_expert_panel;MC=SO:1|missense_variant"
    records = [
        record("MT", 3310, "C", "T", info=f"CLNSIG=Benign;{reviewed}"),
        record("MT", 3313, "A", "C", info=f"CLNSIG=Pathogenic;{reviewed}"),
        record("MT", 3312, "C", "CC", id=7, info="CLNSIG=Uncertain_significance"),
    ]
    path = write_vcf(folder / "clinvar.vcf", records, (), meta=info_lines("CLNSIG"))
    import_source("clinvar", [path], folder)
    return folder


def flags(data, *names):
    alleles = alleles_of(*names)
    found = known_residues(annotate(alleles, data, "GRCh38"), alleles, data, "GRCh38")
    own = found.filter(gene_id=ND1).sort("allele_id")
    return own.select("same_change_pathogenic", "same_residue_pathogenic").rows()


def test_only_another_pathogenic_allele_of_the_codon_counts(pack):
    itself, same_change, other_change = "MT-3313-A-C", "MT-3313-A-T", "MT-3314-T-C"
    assert flags(varsleuth.open_data(pack), itself, same_change, other_change, "MT-3311-C-G") == [
        (False, False),
        (True, False),
        (False, True),
        (False, False),
    ]


def test_a_genes_classified_changes(pack):
    changes = clinvar_changes(varsleuth.open_data(pack), "GRCh38", pl.Series([ND1]))
    assert changes.select("residue", "aa_alt", "clinvar").sort("residue").rows() == [
        (2, "S", "benign"),
        (3, "L", "pathogenic"),
    ]


def test_without_clinvar_nothing_is_known(data):
    assert flags(data, "MT-3313-A-T") == [(None, None)]
    assert clinvar_changes(data, "GRCh38", pl.Series([ND1])).is_empty()


def test_both_the_source_and_the_question_are_left_aligned(pack):
    found = evidence_of(pack, "MT-3309-A-AC", "MT-3310-C-CC")
    assert found["clinvar_id"].to_list() == [7, 7]
