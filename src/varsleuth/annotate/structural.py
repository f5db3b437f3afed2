"""Which genes and exons a structural variant hits."""

import numpy as np
import polars as pl

from varsleuth.genome import Build
from varsleuth.reference.dna import sites
from varsleuth.reference.pack import Data
from varsleuth.reference.ragged import Ints, expand
from varsleuth.reference.transcript_models import SPLICE_SITE
from varsleuth.reference.transcripts import Transcripts

#: Each way of hitting a transcript, worst first, with its Sequence Ontology term.
HITS = {
    "whole_loss": "transcript_ablation",
    "exon_loss": "exon_loss_variant",
    "frameshift": "frameshift_variant",
    "donor_loss": "splice_donor_variant",
    "acceptor_loss": "splice_acceptor_variant",
    "in_frame_exon_loss": "exon_loss_variant",
    "inner_gain": "feature_elongation",
    "inverted": "feature_truncation",
    "coding_insertion": "coding_sequence_variant",
    "in_frame_loss": "inframe_deletion",
    "in_frame_gain": "feature_elongation",
    "broken": "feature_truncation",
    "promoter_loss": "5_prime_UTR_variant",
    "whole_gain": "transcript_amplification",
    "end_gain": "feature_elongation",
    "non_coding_exon": "non_coding_transcript_exon_variant",
    "untranslated": "UTR_variant",
    "intronic": "intron_variant",
}
_SPANS = ("DEL", "DUP", "CNV", "INV")
_LAST_JUNCTION_REACH = 50


def with_direction(alleles: pl.DataFrame, genotypes: pl.DataFrame, sample: str) -> pl.DataFrame:
    """Turn each `CNV` into a `DEL` or a `DUP` where the sample's copy number says which."""
    if not (alleles["kind"] == "CNV").any():
        return alleles
    own = genotypes.filter(sample=sample).drop_nulls("copy_number")
    number = pl.col("allele_id").replace_strict(own["allele_id"], own["copy_number"], default=None)
    # A change to two copies is a gain, on a male's X or Y.
    direction = pl.when(number.round() < 2).then(pl.lit("DEL")).when(number > 1).then(pl.lit("DUP"))
    return alleles.with_columns(kind=pl.coalesce(pl.when(kind="CNV").then(direction), "kind"))


def annotate_structural(alleles: pl.DataFrame, data: Data, build: Build) -> pl.DataFrame:
    """Return a row for each structural allele and each gene that it hits, on the worst transcript.

    The columns are those of small alleles' outcomes that apply, with `hit` (a key of `HITS`) and
    `last_exon`. `exon_length` counts the coding bases of whole exons. Small and repeat alleles get
    no row, nor do genes that lie whole inside an inversion. A `CNV` is taken for a loss.
    """
    transcripts = data.view(Transcripts, build)
    spans = _spans(alleles.filter(~pl.col("kind").is_in(["small", "STR"])))
    rows = _measure(_overlaps(spans, transcripts), transcripts)
    rows = rows.with_columns(hit=_hit().cast(pl.Enum(list(HITS)))).drop_nulls("hit")
    # Another transcript counts only where it alone loses or gains coding sequence.
    rows = rows.filter(pl.col("main") | (pl.col("coding") > 0))
    spared = pl.col("hit") >= "whole_gain"
    worst = rows.sort(spared, ~pl.col("main"), "hit", "row").unique(
        ["allele_id", "gene_id"], keep="first"
    )
    exonic, coding = pl.col("bases") > 0, pl.col("coding") > 0
    return worst.sort("allele_id", "gene_id").select(
        "allele_id",
        "gene_id",
        "gene",
        transcript="name",
        mane="mane",
        main="main",
        hit=pl.col("hit").cast(pl.String),
        consequence=pl.col("hit").cast(pl.String).replace_strict(HITS, return_dtype=pl.String),
        exon=pl.when(exonic).then("first_exon").otherwise("nearest_exon"),
        last_exon=pl.when(exonic).then("last_exon"),
        exon_count="exon_count",
        exon_length=pl.when(coding, _WHOLE_EXONS, _INSIDE_CDS).then("coding"),
        cds_pos=pl.when(coding).then("cds_pos"),
        cds_length="cds_length",
        escapes_decay=coding & pl.col("late"),
    )


def _spans(alleles: pl.DataFrame) -> pl.DataFrame:
    """Return the bases that each allele changes. A breakend's mate counts if it has no record."""
    spanning = pl.col("kind").is_in(_SPANS)
    own = alleles.select(
        "allele_id",
        "kind",
        "contig",
        first=pl.min_horizontal(pl.col("pos") + spanning, "end"),
        last=pl.when(spanning).then("end").otherwise("pos"),
        mate=pl.when(pl.col("mate_contig") == pl.col("contig")).then("mate_pos"),
    )
    unrecorded = alleles.filter(pl.col("mate_contig") > 0).join(
        alleles, left_on=["mate_contig", "mate_pos"], right_on=["contig", "pos"], how="anti"
    )
    mates = unrecorded.drop_nulls("mate_pos").select(
        "allele_id",
        "kind",
        contig="mate_contig",
        first="mate_pos",
        last="mate_pos",
        mate=pl.when(pl.col("mate_contig") == pl.col("contig")).then("pos"),
    )
    return pl.concat([own, mates])


def _overlaps(spans: pl.DataFrame, transcripts: Transcripts) -> pl.DataFrame:
    """Join each span to each transcript that it overlaps, whose place in the table is `row`."""
    columns = (
        "name",
        "gene_id",
        "gene",
        "mane",
        "main",
        "exon_count",
        "cds_length",
        "start",
        "end",
    )
    table = transcripts.table.with_row_index("row").sort("contig", "start")

    def places(frame: pl.DataFrame, column: str) -> Ints:
        return sites(frame["contig"].to_numpy(), frame[column].to_numpy())

    low = np.maximum.accumulate(places(table, "end")).searchsorted(places(spans, "first"))
    counts = (places(table, "start").searchsorted(places(spans, "last"), "right") - low).clip(0)
    span, step = expand(counts)
    pairs = spans[span].hstack(table.select("row", *columns)[low[span] + step])
    return pairs.filter(pl.col("end") >= pl.col("first"))


def _measure(pairs: pl.DataFrame, transcripts: Transcripts) -> pl.DataFrame:
    """Add how much of each transcript's RNA and coding sequence lies in the span."""
    row = pairs["row"].to_numpy().astype(np.intp)
    strand = transcripts.strand[row].astype(np.int64)
    mate = pairs["mate"].fill_null(0).to_numpy()
    edges = np.sort([pairs[end].to_numpy() * strand for end in ("first", "last")], axis=0)
    head, tail, far = (transcripts.locate(row, edge) for edge in (*edges, mate * strand))
    first, last = head.offset + (head.outside > 0), tail.offset - (tail.outside < 0)
    cds_first = transcripts.cds_start[row]
    cds_last = cds_first + transcripts.cds_length[row] - 1
    number = 1 - transcripts.first_exon[row]
    last_junction = transcripts.exon_offset[transcripts.last_exon[row]]
    return pairs.with_columns(
        bases=last - first + 1,
        coding=(np.minimum(last, cds_last) - np.maximum(first, cds_first) + 1).clip(0),
        cds_pos=(first - cds_first).clip(0) + 1,
        first_exon=head.exon + (head.outside > 0) + number,
        last_exon=tail.exon - (tail.outside < 0) + number,
        nearest_exon=np.where(
            (tail.outside < 0) & (tail.outside >= -SPLICE_SITE), tail.exon, head.exon
        )
        + number,
        head_gap=head.outside,
        tail_gap=tail.outside,
        from_start=first == 0,
        past_start=first > cds_first,
        before_stop=last < cds_last,
        late=(first >= last_junction - _LAST_JUNCTION_REACH) & (first > cds_first),
        mate_beside=(far.offset + (far.outside > 0) == first) & (far.outside != 0) & (mate > 0),
    )


_WHOLE_EXONS = (pl.col("head_gap") != 0) & (pl.col("tail_gap") != 0)
_INSIDE_CDS = pl.col("past_start") & pl.col("before_stop")


def _hit() -> pl.Expr:
    """Return the first of `HITS` that fits, or null for a gene that is only turned round."""
    kind, coding, exonic = pl.col("kind"), pl.col("coding") > 0, pl.col("bases") > 0
    loss, gain = kind.is_in(["DEL", "CNV"]), kind == "DUP"
    rna_gene = pl.col("cds_length") == 0
    whole = (pl.col("first") <= pl.col("start")) & (pl.col("last") >= pl.col("end"))
    inner = (pl.col("first") > pl.col("start")) & (pl.col("last") < pl.col("end"))
    all_coding = coding & (pl.col("coding") == pl.col("cds_length"))
    codons = (pl.col("coding") % 3 == 0) & _INSIDE_CDS
    one_exon = (
        (pl.col("first_exon") == pl.col("last_exon"))
        & (pl.col("head_gap") == 0)
        & (pl.col("tail_gap") == 0)
    )
    in_coding_intron = ~exonic & _INSIDE_CDS
    cases = [
        ("whole_loss", loss & (whole | all_coding)),
        ("in_frame_loss", loss & coding & one_exon & codons),
        ("frameshift", loss & coding & one_exon & _INSIDE_CDS),
        ("in_frame_exon_loss", loss & coding & _WHOLE_EXONS & codons),
        ("exon_loss", loss & coding),
        ("donor_loss", loss & in_coding_intron & pl.col("head_gap").is_between(1, SPLICE_SITE)),
        (
            "acceptor_loss",
            loss & in_coding_intron & pl.col("tail_gap").is_between(-SPLICE_SITE, -1),
        ),
        ("promoter_loss", loss & exonic & pl.col("from_start") & ~rna_gene),
        ("whole_gain", gain & (whole | all_coding)),
        ("in_frame_gain", gain & coding & codons),
        ("inner_gain", gain & coding & _INSIDE_CDS),
        ("end_gain", gain & coding),
        ("inverted", (kind == "INV") & (coding | (exonic & ~inner & pl.col("before_stop")))),
        ("coding_insertion", (kind == "INS") & coding),
        ("broken", (kind == "BND") & (coding | (in_coding_intron & ~pl.col("mate_beside")))),
        ("non_coding_exon", exonic & rna_gene),
        ("untranslated", exonic),
    ]
    hit = pl.coalesce(
        *(pl.when(case).then(pl.lit(name)) for name, case in cases), pl.lit("intronic")
    )
    return pl.when(~((kind == "INV") & whole)).then(hit)
