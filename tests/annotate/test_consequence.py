import re
from dataclasses import replace

import polars as pl
import pytest
from hypothesis import example, given
from hypothesis import strategies as st

from tests.toy_genome import BUILD, CUTS, UTR, make_toy, protein_of
from varsleuth.annotate.consequence import annotate
from varsleuth.annotate.hgvs import THREE_LETTERS
from varsleuth.annotate.normalise import normalise
from varsleuth.annotate.resolve import resolve_change
from varsleuth.annotate.terms import OUTCOMES
from varsleuth.genome import allele_keys
from varsleuth.reference.transcript_models import Block
from varsleuth.reference.transcripts import Transcripts

ONE_LETTER = {name: letter for letter, name in THREE_LETTERS.items()}
#: Edits well inside one of the two first exons' coding parts.
coding_edits = st.tuples(
    st.integers(UTR + 6, CUTS[0] - 22) | st.integers(CUTS[0] + 10, CUTS[1] - 22),
    st.integers(0, 9),
    st.text("ACGT", max_size=9),
).filter(lambda edit: edit[1] or edit[2])


@pytest.fixture(scope="module", params=[1, -1], ids=["forward", "reverse"])
def toy(request, tmp_path_factory):
    return make_toy(tmp_path_factory.mktemp("toy"), request.param)


def to_stop(protein):
    return "".join(protein.partition("*")[:2])


def apply_hgvs(protein, name):
    """Return the protein that a name describes, with X for the residues that it leaves open."""
    text = re.sub("|".join(ONE_LETTER), lambda found: ONE_LETTER[found[0]], name[2:])
    first_letter, first, last_letter, last, rest = re.fullmatch(
        r"(\D)(\d+)(?:_(\D)(\d+))?(.*)", text
    ).groups()
    start, end = int(first) - 1, int(last or first)
    assert (protein[start], protein[end - 1]) == (first_letter, last_letter or first_letter)
    if frameshift := re.fullmatch(r"(\w)fs\*(\d+)", rest):
        return protein[:start] + frameshift[1] + "X" * (int(frameshift[2]) - 2) + "*"
    old = protein[start:end]
    new = {"=": old, "dup": old * 2, "del": ""}.get(rest, rest.removeprefix("delins"))
    if rest.startswith("ins"):
        new = old[0] + rest[3:] + old[1]
    return to_stop(protein[:start] + new + protein[end:])


@given(coding_edits)
@example((UTR + 33, 3, ""))
@example((UTR + 33, 0, "CAG"))
@example((UTR + 9, 0, "TAA"))
def test_protein_name_describes_the_translation_of_the_edited_rna(toy, edit):
    offset, deleted, inserted = edit
    rna = toy.rna[:offset] + inserted + toy.rna[offset + deleted :]
    old, new = (to_stop(protein_of(bases[UTR:])) for bases in (toy.rna, rna))
    (row,) = toy.annotate(toy.edit(*edit)).to_dicts()
    if row["hgvs_p"].endswith("fs"):
        assert "*" not in new
    else:
        assert re.fullmatch(
            apply_hgvs(old, row["hgvs_p"]).replace("*", r"\*").replace("X", "."), new
        )
    growth = len(inserted) - deleted
    expected = "missense_variant" if old != new else "synonymous_variant"
    if growth % 3:
        expected = "frameshift_variant"
    elif len(new) < len(old) + growth // 3:
        expected = "stop_gained"
    elif growth:
        expected = "inframe_insertion" if growth > 0 else "inframe_deletion"
    assert row["consequence"] == expected
    assert not row["ref_conflict"]


@given(coding_edits)
def test_without_dna_the_true_outcome_is_among_those_given(toy, edit):
    (true,) = toy.annotate(toy.edit(*edit)).to_dicts()
    doubted = toy.annotate(toy.edit(*edit), exact=False)
    assert doubted["outcome_p"].sum() == pytest.approx(1)
    assert true["consequence"] in doubted["consequence"]
    assert not doubted["ref_conflict"].any()


def test_every_substitution_without_dna_lists_its_true_residue(toy):
    edits = [(o, 1, base) for o in range(UTR, UTR + 240) for base in "ACGT" if base != toy.rna[o]]
    alleles = [toy.edit(*edit) for edit in edits]
    exact, doubted = toy.annotate(*alleles), toy.annotate(*alleles, exact=False)
    codons = [
        protein_of((toy.rna[:o] + b + toy.rna[o + 1 :])[UTR:])[(o - UTR) // 3] for o, _, b in edits
    ]
    assert exact["aa_alt"].to_list() == codons
    columns = ["allele_id", "consequence", "hgvs_c", "hgvs_p", "residue"]
    assert exact.join(doubted, columns, "anti", nulls_equal=True).is_empty()
    assert len(doubted) > len(exact)
    sums = doubted.group_by("allele_id").agg(pl.sum("outcome_p"))["outcome_p"]
    assert sums.to_list() == pytest.approx([1] * len(edits))


@given(st.integers(1, 280), st.integers(-12, 12), st.integers(0, 6), st.text("ACGT", max_size=6))
def test_hgvs_resolves_to_the_left_aligned_allele(toy, offset, step, deleted, inserted):
    allele = toy.edit(offset, deleted, inserted or "A" * (not deleted), step)
    name = toy.annotate(allele)["hgvs_c"].item()
    if allele[1] == allele[2]:
        assert name.endswith("=") or name[-1] == name[-3]
        return
    found = resolve_change(f"NM_1.1:{name}", toy.data, BUILD, toy.fasta)
    resolved = found.select("pos", "ref", "alt").row(0)

    def applied(pos, ref, alt):
        assert toy.sequence[pos - 1 :].startswith(ref)
        return toy.sequence[: pos - 1] + alt + toy.sequence[pos - 1 + len(ref) :]

    assert applied(*resolved) == applied(*allele)
    assert resolved[1][-1] != resolved[2][-1]
    assert toy.annotate(resolved)["hgvs_c"].item() == name


@pytest.mark.parametrize(
    ("offset", "step", "place", "consequence", "region"),
    [
        (0, -20, "-50", "upstream_gene_variant", False),
        (0, -250, "-280", "upstream_gene_variant", False),
        (UTR - 1, 0, "-1", "5_prime_UTR_variant", False),
        (UTR, 0, "1", "start_lost", False),
        (CUTS[0] - 1, 1, "70+1", "splice_donor_variant", True),
        (CUTS[0] - 1, 2, "70+2", "splice_donor_variant", True),
        (CUTS[0] - 1, 3, "70+3", "splice_region_variant", True),
        (CUTS[0] - 1, 8, "70+8", "splice_region_variant", True),
        (CUTS[0] - 1, 9, "70+9", "intron_variant", False),
        (CUTS[0] - 1, 30, "70+30", "intron_variant", False),
        (CUTS[0], -30, "71-30", "intron_variant", False),
        (CUTS[0], -3, "71-3", "splice_region_variant", True),
        (CUTS[0], -2, "71-2", "splice_acceptor_variant", True),
        (UTR + 237, 0, "238", "stop_lost", False),
        (UTR + 240, 0, "*1", "3_prime_UTR_variant", False),
        (UTR + 299, 1, "*61", "downstream_gene_variant", False),
    ],
)
def test_parts_of_a_transcript(toy, offset, step, place, consequence, region):
    pos, ref, _ = toy.edit(offset, 1, "A", step)
    (row,) = toy.annotate((pos, ref, "C" if ref != "C" else "G")).to_dicts()
    assert (row["hgvs_c"][2:-3], row["consequence"], row["splice_region"]) == (
        place,
        consequence,
        region,
    )


@pytest.mark.parametrize(
    ("edit", "consequence"),
    [
        ((CUTS[0] - 5, 12, ""), "splice_donor_variant"),
        ((CUTS[0], 130, "", -20), "splice_acceptor_variant"),
        ((UTR - 5, 20, ""), "start_lost"),
        ((UTR + 236, 6, "C"), "stop_lost"),
        ((0, 500, "", -10), "transcript_ablation"),
    ],
)
def test_a_deletion_counts_by_the_worst_part_that_it_spans(toy, edit, consequence):
    for exact in (True, False):
        assert set(toy.annotate(toy.edit(*edit), exact=exact)["consequence"]) == {consequence}


def test_a_stop_escapes_decay_from_50_bases_before_the_last_junction(toy):
    codons = range(UTR + 99, CUTS[1] - 9, 3)
    stops = toy.annotate(*(toy.edit(offset, 3, "TAA") for offset in codons))
    assert set(stops["consequence"]) == {"stop_gained"}
    assert stops["escapes_decay"].to_list() == [offset + 2 >= CUTS[1] - 50 for offset in codons]


def test_every_spelling_in_a_repeat_has_one_name_and_one_key(toy):
    alleles = [toy.edit(offset, 3, "") for offset in range(UTR + 33, UTR + 43)]
    names = toy.annotate(*alleles).select("hgvs_c", "hgvs_p").unique()
    assert names["hgvs_p"].to_list() == ["p.Gln15del"]
    table = pl.DataFrame(alleles, ["pos", "ref", "alt"], orient="row").with_columns(
        contig=pl.lit(1, pl.UInt8)
    )
    aligned = normalise(table.with_columns(allele_keys(table)), toy.data, BUILD, toy.fasta)
    assert aligned.n_unique() == 1
    assert normalise(table, toy.data, BUILD).equals(table)


@pytest.mark.parametrize("exact", [True, False])
def test_a_wrong_ref_is_flagged_and_kept(toy, exact):
    pos, ref, alt = toy.edit(UTR + 33, 1, "G")
    rows = toy.annotate((pos, alt, ref), (pos, alt + "A", alt), exact=exact)
    assert rows["ref_conflict"].all()
    assert {"missense_variant", "frameshift_variant"} <= set(rows["consequence"])


def test_a_minor_transcript_is_named_only_where_it_alone_is_coding(tmp_path):
    def with_extra_exon(model):
        first, *rest = model.exons
        exons = [first, (first[1] + 21, first[1] + 41), *rest]
        return [replace(model, name="ENST2", exons=exons, cds_length=261, mane=False, blocks=[])]

    toy = make_toy(tmp_path, 1, with_extra_exon)
    rows = toy.annotate(toy.edit(CUTS[0] - 1, 1, "", 30), toy.edit(UTR + 20, 1, ""))
    assert rows.select("transcript", "main", "consequence").rows() == [
        ("ENST2", False, "frameshift_variant"),
        ("NM_1.1", True, "frameshift_variant"),
    ]


def test_alleles_without_a_gene_or_bases_have_no_row(toy):
    rows = toy.annotate((50_000, "A", "C"), (400, "A", "<DEL>"), (400, "A", "A]2:5]"))
    assert rows.is_empty()
    assert rows.schema == OUTCOMES


def embedded(data, build, *alleles):
    table = pl.DataFrame(alleles, ["contig", "pos", "ref", "alt"], orient="row")
    return annotate(table.with_row_index("allele_id"), data, build)


@pytest.mark.parametrize(
    ("build", "allele", "expected"),
    [
        ("GRCh37", (10, 123256215, "T", "G"), ("FGFR2", "c.1694A>C", "p.Glu565Ala")),
        ("GRCh38", (10, 121496701, "T", "G"), ("FGFR2", "c.1694A>C", "p.Glu565Ala")),
        ("GRCh37", (7, 117199644, "ATCT", "A"), ("CFTR", "c.1521_1523del", "p.Phe508del")),
        ("GRCh38", (13, 20189546, "AC", "A"), ("GJB2", "c.35del", "p.Gly12fs")),
        ("GRCh38", (12, 120291839, "T", "TA"), ("RNU4-2", "n.64_65insT", None)),
        ("GRCh37", (12, 120729642, "T", "TA"), ("RNU4-2", "n.64_65insT", None)),
        ("GRCh37", (25, 3243, "A", "G"), ("MT-TL1", "m.3243A>G", None)),
        ("GRCh38", (25, 8993, "T", "G"), ("MT-ATP6", "m.8993T>G", "p.Leu156Arg")),
        ("GRCh38", (25, 14484, "T", "C"), ("MT-ND6", "m.14484T>C", "p.Met64Val")),
    ],
)
def test_well_known_variants(data, build, allele, expected):
    rows = embedded(data, build, allele).filter(gene=expected[0])
    assert rows.select("gene", "hgvs_c", "hgvs_p").rows() == [expected]


def test_overlapping_genes_each_have_their_outcome(data):
    rows = embedded(data, "GRCh38", (25, 8528, "T", "C")).sort("gene")
    assert rows.select("gene", "hgvs_p").rows() == [
        ("MT-ATP6", "p.Met1?"),
        ("MT-ATP8", "p.Trp55Arg"),
    ]


def test_a_large_input_gives_what_its_parts_give(toy):
    alleles = [toy.edit(offset, 1, "A") for offset in range(UTR, UTR + 60)]
    once, often = toy.annotate(*alleles), toy.annotate(*alleles * 1000)
    assert often["hgvs_p"].to_list() == once["hgvs_p"].to_list() * 1000


def test_a_codon_in_a_broken_exon_is_unknown_even_with_dna(tmp_path):
    toy = make_toy(tmp_path, 1, inexact=True, blocks=[Block(30, 31, 49)])
    pos, ref, _ = toy.edit(UTR + 35, 1, "A")
    rows = toy.annotate((pos, ref, "A"))
    assert {"synonymous_variant", "missense_variant"} <= set(rows["consequence"])
    assert rows["aa_ref"].is_null().all()


def test_a_protein_that_shares_only_its_length_with_mane_is_aligned(data):
    rows = embedded(data, "GRCh38", (9, 135765706, "G", "A"))
    assert rows.select("gene", "hgvs_c", "ref_conflict").row(0) == ("KCNT1", "c.1283G>A", False)
    assert "p.Arg428Gln" in rows["hgvs_p"]


@pytest.mark.parametrize(
    ("build", "allele", "change"),
    [
        ("GRCh37", (9, 73213379, "C", "T"), "p.Val1002Met"),  # TRPM3
        ("GRCh38", (9, 70598463, "C", "T"), "p.Val1002Met"),
        ("GRCh38", (3, 124434476, "G", "A"), "p.Arg1000Gln"),  # KALRN
        ("GRCh38", (12, 88166482, "A", "G"), "p.Asp317Gly"),  # TMTC3
    ],
)
def test_residues_are_right_where_the_known_protein_is_another_isoform(data, build, allele, change):
    rows = embedded(data, build, allele)
    assert change in rows["hgvs_p"]
    assert not rows["ref_conflict"].any()


@pytest.mark.parametrize(("build", "broken"), [("GRCh37", {"ALG9", "SCARF2"}), ("GRCh38", set())])
def test_errors_of_the_older_assembly_are_marked(data, build, broken):
    marked = set(Transcripts(data, build).table.filter("first", "inexact")["gene"])
    assert marked & {"ALG9", "SCARF2", "PLXNA3", "TRPM3"} == broken
