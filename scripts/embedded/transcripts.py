"""The sources `transcripts`, one for each build, and `mitochondrion`."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

import polars as pl

from embedded import ensembl, ties, upstream
from embedded.genes import identities, symbol_ids
from embedded.packages import TRANSCRIPTQC, VARTRIAGE
from embedded.projection import Projection, broken_exons, fit_exons
from embedded.residues import tie_to_protein, untie
from varsleuth.genome import MT, Build, contig_code
from varsleuth.reference.dna import encode, translate
from varsleuth.reference.isoforms import align
from varsleuth.reference.pack import Manifest, write_source
from varsleuth.reference.transcript_models import (
    KIND,
    Model,
    by_locus,
    oriented,
    stored,
    write_models,
)

_VERSIONS = {"GRCh38": "MANE, Ensembl", "GRCh37": "Ensembl 75, MANE placed through it"}
_LICENCE = "no restriction on use (NCBI, Ensembl)"
#: A MANE RNA gene that spans no more than this has one exon.
_SMALL_RNA = 500
_WORKING_LOCI = r"^RNA|gene with protein product|(immunoglobulin|receptor) gene"


def build(pack: Path, cache: Path) -> None:
    """Write the sources into `pack`."""
    genome = upstream.mitochondrial_genome(cache)
    manifest = Manifest("mitochondrion", "mitochondrion", "NC_012920.1", "no restriction on use")
    with write_source(pack, manifest) as source:
        source.array("bases", encode(genome.encode()))

    ties.correct(builds := nuclear_models(cache))
    for name, models in builds.items():
        with write_source(pack, Manifest(KIND, KIND, _VERSIONS[name], _LICENCE, name)) as source:
            write_models(source, [*models, *_mitochondrial(cache, genome)])


def nuclear_models(cache: Path) -> dict[Build, list[Model]]:
    """Return each build's transcripts, tied to their proteins by length alone."""
    mane = [*_mane(cache), *_small_rnas(cache)]
    entries = [ensembl.entries(cache, name) for name in ("GRCh38", "GRCh37")]
    projection = Projection(*entries)
    new = _nuclear(cache, "GRCh38", mane, mane, {})
    mains = {model.gene_id: model for model in reversed(new)}
    old = _nuclear(cache, "GRCh37", [*filter(None, map(projection.project, mane))], mane, mains)
    old += _missing(old, new, projection)
    new += _missing(new, old, Projection(*entries[::-1]))
    return {"GRCh38": stored(new), "GRCh37": stored(old)}


def _missing(models: list[Model], others: list[Model], projection: Projection) -> list[Model]:
    """Project the genes that only the other build has."""
    present = {model.gene_id for model in models}
    absent = [model for model in others if model.gene_id not in present]
    return [*filter(None, map(projection.project, absent))]


def _mane(cache: Path) -> Iterator[Model]:
    table = upstream.mane(cache).sort("select", descending=True, maintain_order=True)
    for row in table.iter_rows(named=True):
        if contig := contig_code(row["chrom"]):
            strand = row["strand"]
            spans = [
                (start + 1, end) for start, end in zip(row["starts"], row["ends"], strict=True)
            ]
            names = row["refseq"], row["ensembl"]
            model = Model(*names, row["gene_id"], contig, strand, oriented(spans, strand))
            model.set_cds(*oriented([(row["cds_start"] + 1, row["cds_end"])], strand)[0])
            yield replace(model, has_start=True, has_stop=True, mane=True)


def _small_rnas(cache: Path) -> Iterator[Model]:
    text = TRANSCRIPTQC.read(cache, "transcriptqc/data/MANE.GRCh38.v1.5.summary.txt.gz")
    for row in pl.read_csv(text, separator="\t").iter_rows(named=True):
        contig, span = contig_code(row["GRCh38_chr"]), (row["chr_start"], row["chr_end"])
        if contig and row["RefSeq_nuc"].startswith("NR_") and span[1] - span[0] < _SMALL_RNA:
            strand = 1 if row["chr_strand"] == "+" else -1
            gene_id = int(row["#NCBI_GeneID"].removeprefix("GeneID:"))
            names = row["RefSeq_nuc"], row["Ensembl_nuc"]
            yield Model(*names, gene_id, contig, strand, oriented([span], strand), mane=True)


def _mitochondrial(cache: Path, genome: str) -> Iterator[Model]:
    text = VARTRIAGE.read(cache, "vartriage/data/mito/mt_gene_map.tsv")
    genes, records = symbol_ids(cache), upstream.records(cache)
    names = {e.symbol: name for name, e in ensembl.entries(cache, "GRCh38").items()}
    for symbol, start, end, kind, sign in pl.read_csv(text, separator="\t").iter_rows():
        if kind == "control_region":
            continue
        strand, name = 1 if sign == "+" else -1, names[symbol]
        model = Model(name, name, genes[symbol], MT, strand, oriented([(start, end)], strand))
        if kind == "protein_coding":
            model = replace(model, cds_length=model.length, has_start=True, has_stop=True)
            bases = encode(genome[start - 1 : end].encode())
            protein = translate(bases if strand > 0 else 3 - bases[::-1], mitochondrial=True)
            model.blocks = align("M" + protein[1:], records[model.gene_id])
        yield model


def _nuclear(
    cache: Path, build: Build, placed: list[Model], mane: list[Model], guides: dict[int, Model]
) -> list[Model]:
    """Return each gene's transcripts, best first.

    `placed` is the part of MANE on this build, and `guides` are the other build's main transcripts.
    """
    shapes = {_shape(model) for model in mane if model.cds_length}
    records, isoforms = upstream.records(cache), _isoforms(cache)
    entries = sorted(
        _with_genes(cache, build, placed, mane),
        key=lambda entry: (
            _shape(entry.model) not in shapes,
            not _is_whole(entry),
            entry.model.protein_length != len(records.get(entry.model.gene_id, "?")),
            not entry.principal,
            -entry.model.cds_length,
            entry.support,
            -entry.model.length,
        ),
    )
    whole = {entry.model.name for entry in entries if _is_whole(entry)}
    natives = [entry.model for entry in entries]
    names = {model.name for model in natives}
    if guides:
        placed = _confirmed(placed, natives)
    unmatched = shapes - {_shape(model) for model in placed}
    for model in natives:
        model.mane = _shape(model) in unmatched
        unmatched.discard(_shape(model))
    kept = []
    for main, *rest in by_locus([*placed, *natives]):
        guide = guides.get(main.gene_id)
        local = [model for model in (main, *rest) if model.name in names]
        fitted = None
        if guide and guide.cds_length and not main.mane and main.name not in whole:
            fitted = fit_exons(guide, local)
        projected, main = guide and main.name not in names, fitted or main
        others = [m for m in rest if m.mane or (m.name in whole and _overlap(main, m))]
        if record := records.get(main.gene_id):
            tie_to_protein([main, *others], record, isoforms[main.gene_id], guide)
        if projected or fitted:
            untie(main, broken_exons(main, local, fitted is not None))
        kept += [main, *others]
    return kept


def _confirmed(projected: list[Model], natives: list[Model]) -> list[Model]:
    """Drop a projected transcript if Ensembl has its coding exons, but only somewhere else."""
    places = defaultdict(list)
    for model in natives:
        places[_shape(model)].append(model.coding_spans())
    return [m for m in projected if m.coding_spans() in places.get(_shape(m), [m.coding_spans()])]


def _shape(model: Model) -> tuple[int, ...]:
    """The gene, then the lengths of the coding exons."""
    return (model.gene_id, *(end - start for start, end in model.coding_spans()))


def _is_whole(entry: ensembl.Entry) -> bool:
    model = entry.model
    return model.has_start and model.has_stop and not model.cds_length % 3 and not entry.degraded


def _overlap(one: Model, other: Model) -> bool:
    return one.exons[0][0] <= other.exons[-1][1] and other.exons[0][0] <= one.exons[-1][1]


def _with_genes(
    cache: Path, build: Build, placed: list[Model], mane: list[Model]
) -> Iterator[ensembl.Entry]:
    """Yield the transcripts of protein, RNA and disease genes, with `gene_id` set.

    A gene is known by MANE's transcript id, or else by its Ensembl id or symbol, or else by
    coding exons that it shares with MANE.
    """
    genes = identities(cache)
    wanted = genes.filter(
        pl.col("locus_type").str.contains(_WORKING_LOCI).fill_null(True)
        | pl.col("gene_id").is_in(upstream.disease_genes(cache)["gene_id"].implode())
    )
    contigs = dict(wanted.select("gene_id", "contig").rows())
    coding = set(genes.filter("coding")["gene_id"])
    by_name = symbol_ids(cache) | dict(genes.select("ensembl_id", "gene_id").drop_nulls().rows())
    by_transcript = {model.ensembl.partition(".")[0]: model.gene_id for model in mane}
    split = set(upstream.disease_genes(cache)["gene_id"]) - set(by_transcript.values())
    by_exon = {(m.contig, span): m.gene_id for m in placed for span in m.coding_spans()}
    groups = defaultdict(list)
    for entry in ensembl.entries(cache, build).values():
        groups[entry.symbol, entry.model.contig].append(entry)
    for (symbol, contig), group in groups.items():
        listed = Counter(by_transcript.get(entry.model.name) for entry in group)
        named = [by_name.get(name) for name in (*(entry.gene for entry in group), symbol)]
        spans = [] if symbol in by_name else [s for e in group for s in e.model.coding_spans()]
        shared = Counter(by_exon.get((contig, span)) for span in spans)
        choices = [*(g for g in named if g in listed), *listed, *named, *dict(shared.most_common())]
        gene = next((g for g in choices if contigs.get(g) in (contig, 0)), None)
        # A disease gene that MANE has split up, such as LRTOMT, keeps its transcripts.
        whole = by_name.get(symbol) in split and contigs[by_name[symbol]] == contig
        for entry in group if gene and contig != MT else ():
            own = by_name[symbol] if whole else by_transcript.get(entry.model.name, gene)
            model = replace(entry.model, gene_id=own)
            if model.cds_length % 3 or (model.gene_id not in coding and entry.degraded):
                model = replace(model, cds_start=0, cds_length=0, has_start=False, has_stop=False)
            yield replace(entry, model=model)


def _isoforms(cache: Path) -> dict[int, list[str]]:
    genes, found = symbol_ids(cache), defaultdict(list)
    for symbol, sequence in upstream.proteome(cache).select("symbol", "sequence").iter_rows():
        found[genes.get((symbol or "").upper())].append(sequence)
    return found
