"""What the built-in models know of an outcome. None of it is frequency, or a gene's diseases."""

import numpy as np
import polars as pl

from varsleuth.annotate.terms import TERMS, Term
from varsleuth.pathogenicity.additive import Category, Design, Floats
from varsleuth.pathogenicity.residues import OTHER, amino_acid_index, shards
from varsleuth.proteins import AMINO_ACIDS
from varsleuth.reference.genes import Genes
from varsleuth.reference.pack import Data
from varsleuth.reference.proteins import Proteins
from varsleuth.reference.ragged import Bools, Ints

#: Each group of consequences has its own model. A group is a range of `Term`.
GROUPS = {
    "loss": (Term.ABLATION, Term.STOP_LOST),
    "inframe": (Term.INSERTION, Term.DELETION),
    "missense": (Term.MISSENSE, Term.MISSENSE),
    "silent": (Term.SPLICE_REGION, Term.DOWNSTREAM),
}
#: The shard of a residue that has none.
NO_SHARD = -1

_LETTER = pl.Enum(list(AMINO_ACIDS))
_BASE_CHANGES = [f"{ref}>{alt}" for ref in "ACGT" for alt in "ACGT" if ref != alt]
#: How far from a junction each base has its own weight: before an acceptor, past a donor, in exons.
_BEFORE, _PAST, _INSIDE = 20, 8, 3
_JUNCTION_PLACES = _BEFORE + _PAST + 2 * _INSIDE + 3
_STRETCHES = (0.05, 0.2, 0.5, 0.8, 0.9, 0.95, 0.98)
_WINDOW = (-4, -3, -2, -1, 1, 2, 3, 4)
_SHORT_RNA = 500


class Features:
    """Turns outcomes into frames of numbers (`describe`), and those into models' terms."""

    def __init__(self, data: Data) -> None:
        self.shards = data.view(shards)
        self._proteins = data.view(Proteins)
        genes = data.view(Genes).table
        self.gene_ids = genes["gene_id"].to_numpy()
        self._starts, self._lengths = self._proteins.spans(self.gene_ids)
        self._constraint = {column.name: column.to_numpy() for column in _constraint(genes)}
        self._domain_starts, self._domain_ends = _domain_spans(self._proteins)

    def describe(self, outcomes: pl.DataFrame) -> pl.DataFrame:
        """Return the numbers of each outcome. `gene` is a row of `Genes.table`."""
        gene_id = outcomes["gene_id"].to_numpy()
        gene = self.gene_ids.searchsorted(gene_id).clip(max=len(self.gene_ids) - 1)
        residue = outcomes["residue"].fill_null(0).to_numpy() - 1
        placed = (residue >= 0) & (residue < self._lengths[gene]) & (self.gene_ids[gene] == gene_id)
        letters = pl.col("aa_ref", "aa_alt")
        return (
            outcomes.select(
                "main",
                "escapes_decay",
                "splice_region",
                pl.col("intron_offset", "exon_offset", "exon_length", "exon_count").fill_null(0),
                letters.str.head(1).cast(_LETTER, strict=False).to_physical().fill_null(OTHER),
                letters.str.len_bytes().fill_null(1).name.suffix("_length"),
                term=pl.col("consequence").cast(pl.Enum(TERMS)).to_physical(),
                progress=(pl.col("cds_pos") / pl.col("cds_length")).cast(pl.Float32).fill_null(-1),
                change=pl.col("hgvs_c")
                .str.tail(3)
                .cast(pl.Enum(_BASE_CHANGES), strict=False)
                .to_physical()
                .fill_null(len(_BASE_CHANGES)),
                gene=gene,
                residue=np.where(placed, residue, -1),
            )
            .fill_null(False)
            .with_columns(kind=_kind(pl.col("term")))
        )

    def usable_residues(self, rows: pl.DataFrame) -> Bools:
        """Whether each substitution is of a known residue, which the protein of record has too."""
        gene, residue, ref, alt = _columns(rows, "gene", "residue", "aa_ref", "aa_alt")
        recorded = amino_acid_index(self._proteins.residues[self._starts[gene] + residue])
        return np.asarray((residue >= 0) & (recorded == ref) & (np.maximum(ref, alt) < OTHER))

    def design(self, group: str, rows: pl.DataFrame) -> Design:
        """Return the terms of a group's model; for missense, of the one that needs no table."""
        if group == "silent":
            return _silent(rows)
        own = {"loss": _loss, "inframe": self._inframe, "missense": self._missense}
        return self._common(rows) | own[group](rows)

    def table_design(self, shard: int, rows: pl.DataFrame) -> Design:
        """Return the terms of substitutions that a shard covers."""
        table = self.shards[shard]
        gene, residue, ref, alt = _columns(rows, "gene", "residue", "aa_ref", "aa_alt")
        return self._common(rows) | {
            **self._site(rows),
            "level": table.level(gene, residue),
            "departure": table.departure(gene, residue, ref, alt),
            "protein_level": table.mean_level[gene],
        }

    def _common(self, rows: pl.DataFrame) -> Design:
        [gene] = _columns(rows, "gene")
        constraint = {name: values[gene] for name, values in self._constraint.items()}
        return {**constraint, "minor_transcript": ~rows["main"].to_numpy()}

    def _site(self, rows: pl.DataFrame) -> Design:
        gene, residue, offset = _columns(rows, "gene", "residue", "exon_offset")
        place = self._starts[gene] + residue
        reach = self._domain_ends[self._domain_starts.searchsorted(place, "right") - 1]
        return {
            "domain": (place < reach) & (residue >= 0),
            "exon_edge": Category(_exon_edge(offset), 2 * _INSIDE + 1),
        }

    def _missense(self, rows: pl.DataFrame) -> Design:
        gene, residue, ref, alt = _columns(rows, "gene", "residue", "aa_ref", "aa_alt")
        pair = Category(ref * (OTHER + 1) + alt, (OTHER + 1) ** 2)
        neighbours = {
            f"neighbour{step:+}": Category(self._letters(gene, residue, step), OTHER + 1)
            for step in _WINDOW
        }
        return {**self._site(rows), **neighbours, "pair": pair, "unplaced": residue < 0}

    def _letters(self, gene: Ints, residue: Ints, step: int) -> Ints:
        inside = (residue >= max(0, -step)) & (residue + step < self._lengths[gene])
        letters = self._proteins.residues.take(self._starts[gene] + residue + step, mode="clip")
        return np.where(inside, amino_acid_index(letters), OTHER)

    def _inframe(self, rows: pl.DataFrame) -> Design:
        gene, residue, lost, gained = _columns(
            rows, "gene", "residue", "aa_ref_length", "aa_alt_length"
        )
        level: Floats = np.zeros(len(rows), np.float32)
        for shard in self.shards:
            found = shard.covers[gene] & (residue >= 0)
            level[found] = shard.level(gene[found], residue[found])
        return {
            **self._site(rows),
            "level": level,
            "lost": np.log1p(lost),
            "gained": np.log1p(gained),
            "replaced": np.minimum(lost, gained) > 0,
        }


def _columns(rows: pl.DataFrame, *names: str) -> list[Ints]:
    return [rows[name].to_numpy().astype(np.intp, copy=False) for name in names]


def _exon_edge(offset: Ints) -> Ints:
    """Number the bases at an exon's ends. All the others share the middle number."""
    return np.where(np.abs(offset) <= _INSIDE, offset, 0) + _INSIDE


def _constraint(genes: pl.DataFrame) -> pl.DataFrame:
    """Return gnomAD's constraint and the protein's length. A missing value is the median."""
    values = genes.select(
        "pli",
        "p_recessive",
        pl.col("loeuf").clip(0.03, 2).log(),
        pl.col("lof_oe", "missense_oe").clip(0, 1.5),
        pl.col("missense_z").clip(-3, 8),
        pl.col("synonymous_z").clip(-5, 3),
        pl.col("protein_length").log(),
    ).cast(pl.Float32)
    return values.select((pl.all() - pl.all().median()).fill_null(0))


def _domain_spans(proteins: Proteins) -> tuple[Ints, Ints]:
    """Return where domains start in `Proteins.residues`, in order, and their reach so far."""
    domains = proteins.domains.select("gene_id", "start", "end", "kind").filter(kind="domain")
    gene_ids, start, end = _columns(domains, "gene_id", "start", "end")
    offsets = np.append(-1, proteins.spans(gene_ids)[0])
    starts, ends = offsets + np.append(0, start - 1), offsets + np.append(0, end)
    order = np.argsort(starts, kind="stable")
    return starts[order], np.maximum.accumulate(ends[order])


def _loss(rows: pl.DataFrame) -> Design:
    term, escapes, length, count = _columns(
        rows, "term", "escapes_decay", "exon_length", "exon_count"
    )
    progress = rows["progress"].to_numpy()
    splice = (term == Term.ACCEPTOR) | (term == Term.DONOR)
    ends_early = splice | (term == Term.STOP_GAINED) | (term == Term.FRAMESHIFT)
    stretch = np.searchsorted(_STRETCHES, progress) + 1
    stretch = np.where(ends_early & (progress >= 0), stretch, 0)
    return {
        "consequence": Category(term, len(Term)),
        "stretch": Category(2 * stretch + escapes * ends_early, 2 * (len(_STRETCHES) + 2)),
        "untranslated_intron": splice & (progress < 0),
        "in_frame_exon": splice & (length % 3 == 0),
        "single_exon": count == 1,
    }


def _silent(rows: pl.DataFrame) -> Design:
    kind, intron, exon, change = _columns(rows, "kind", "intron_offset", "exon_offset", "change")
    in_intron = 2 * _INSIDE + _BEFORE + 1 + intron.clip(-_BEFORE, _PAST)
    place = np.where(intron == 0, _exon_edge(exon), in_intron)
    changes = len(_BASE_CHANGES) + 1
    return {
        "consequence": Category(kind, len(Term)),
        "place": Category(place, _JUNCTION_PLACES),
        "base_change": Category(place * changes + change, _JUNCTION_PLACES * changes),
    }


def _kind(term: pl.Expr) -> pl.Expr:
    """Return the term whose weights an outcome takes.

    Laboratories seldom report a harmless change beside a gene or in a long RNA, so those would
    look far worse than they are. They count as 3' UTR.
    """
    short = (pl.col("exon_count") == 1) & (pl.col("exon_length") < _SHORT_RNA)
    remote = (term >= Term.UPSTREAM) | ((term == Term.NON_CODING) & ~short)
    return pl.when(remote).then(pl.lit(Term.THREE_PRIME.value, pl.UInt8)).otherwise(term)
