import polars as pl
import pytest

import varsleuth
from tests.cohort.clinic import CAUSAL, HPO, write_manifest
from varsleuth.api.data import import_source
from varsleuth.errors import InputError

CLINVAR = (
    "##fileformat=VCFv4.1\n##fileDate=2026-05-01\n##source=ClinVar\n##reference=GRCh38\n"
    '##INFO=<ID=CLNSIG,Number=.,Type=String,Description="Class">\n'
    "#CHROM\tPOS\tID\tREF\tALT\tQUAL\tFILTER\tINFO\n"
    "4\t1804392\t16327\tG\tA\t.\t.\tCLNSIG=Pathogenic;GENEINFO=FGFR3:2261;"
    "CLNREVSTAT=criteria_provided,_multiple_submitters,_no_conflicts\n"
)


@pytest.mark.usefixtures("in_process")
def test_a_new_clinvar_record_is_named_as_the_cause(clinic, cli):
    (clinic / "clinvar.vcf").write_text(CLINVAR)
    import_source("clinvar", [clinic / "clinvar.vcf"], clinic / "pack")
    rows = [("cat", "joint.vcf", HPO), ("dan", "joint.vcf", HPO)]
    cli("cohort", write_manifest(clinic, *rows), "--out", clinic / "old")
    manifest = write_manifest(clinic, *rows, ("eve", "demo.vcf", HPO))
    cli("cohort", manifest, "--out", clinic / "new", "--data", clinic / "pack")
    ran = cli("reanalyse", clinic / "old", clinic / "new")
    flags = pl.read_csv(clinic / "new/reanalysis.tsv", separator="\t")
    assert flags.select("id", "gene", "cause").rows() == [
        ("cat", "FGFR3", "clinvar 2026-05-01 added")
    ]
    assert "ClinVar: absent to pathogenic" in flags["why"][0]
    assert "in 1 of 2 cases" in ran.stdout
    assert "no earlier result, so read their reports whole: eve" in ran.stderr
    assert (
        "a cohort and the other a case"
        in cli("reanalyse", clinic / "old", clinic / "new/cat").stderr
    )


def test_only_what_is_new_or_has_risen_is_listed(clinic, data):
    lines = (clinic / "demo.vcf").read_text().splitlines(keepends=True)
    (clinic / "less.vcf").write_text("".join(x for x in lines if not x.startswith(CAUSAL)))
    now = varsleuth.rank(clinic / "demo.vcf", HPO, data=data)
    misled = varsleuth.rank(clinic / "demo.vcf", "HP:0000510", data=data)
    uncalled = varsleuth.rank(clinic / "less.vcf", HPO, data=data)

    def flags(earlier, later):
        return varsleuth.reanalyse(earlier, later).flags.select("gene", "change", "cause").rows()

    assert flags(now, now) == []
    assert flags(misled, now) == [("FGFR3", "risen", ["the patient's terms"])]
    assert flags(uncalled, now) == [("FGFR3", "new", ["the VCF"])]
    assert "FGFR3" not in [gene for gene, *_ in flags(now, misled)]
    other = varsleuth.rank(clinic / "demo.vcf", HPO, model="exomiser-recipe", data=data)
    with pytest.raises(InputError, match="cannot be compared"):
        flags(now, other)


def test_a_folder_that_is_no_run_is_refused(tmp_path):
    with pytest.raises(InputError, match="not a finished run"):
        varsleuth.reanalyse(tmp_path, tmp_path)
