"""Why a gene or an allele stands where it does in a result, or is absent."""

from typing import Any

import polars as pl

from varsleuth.genome import CHANGE_BITS, CONTIG_NAMES, POSITION_BITS
from varsleuth.outputs.ledger import REASONS
from varsleuth.outputs.result import Result
from varsleuth.outputs.words import allele_name, frequency, percent, plain
from varsleuth.ranking.patient import EVIDENCE

_SHOWN_CANDIDATES, _SHOWN_PLACES = 5, 5


def explain_gene(result: Result, gene_id: int, gene: str, keys: tuple[int, int] | None) -> str:
    """Explain a gene's candidates, and the alleles set aside between `keys`, which span it."""
    row = result.genes.filter(gene_id=gene_id)
    if row.is_empty():
        lines = [f"{gene} is not ranked."]
    else:
        place, chance = row["rank"][0], percent(row["probability"][0])
        lines = [f"{gene} is gene {place:,} of {len(result.genes):,}, with probability {chance}."]
    lines += _candidates(result, result.variants.filter(gene_id=gene_id))
    if keys is None:
        return "\n".join([*lines, f"It has no transcript on {result.summary['build']}."])
    aside = _set_aside(result.set_aside.filter(pl.col("key").is_between(*keys)))
    if row.is_empty() and not aside:
        aside = ["The input has no allele in it. A VCF does not say whether it was covered."]
    return "\n".join([*lines, *aside])


def explain_alleles(result: Result, name: str, ranked: pl.Expr, aside: pl.Expr) -> str:
    """Explain the alleles that two tests pick, among the ranked and those set aside."""
    lines = _candidates(result, result.variants.filter(ranked))
    lines += _set_aside(result.set_aside.filter(aside))
    if not lines:
        return f"{name}: the input, read as {result.summary['build']}, has no allele there."
    return "\n".join([f"{name}:", *lines])


def _candidates(result: Result, rows: pl.DataFrame) -> list[str]:
    ranks = rows["rank"].unique().sort()
    lines = [
        line
        for rank in ranks.head(_SHOWN_CANDIDATES)
        for line in _candidate(result.variants.filter(rank=rank).to_dicts())
    ]
    if (more := len(ranks) - _SHOWN_CANDIDATES) > 0:
        lines += ["", f"{more:,} weaker candidates are in variants.tsv."]
    return lines


def _candidate(alleles: list[dict[str, Any]]) -> list[str]:
    first = alleles[0]
    disease = f"{first['disease_name']} ({first['disease']})" if first["disease"] else None
    lines = [
        "",
        f"Candidate at rank {first['rank']:,}: {first['gene']}, {plain(first['inheritance'])}, "
        f"probability {percent(first['probability'])}",
        f"  Disease: {disease or 'none named'}",
        *(f"  Flag: {flag}" for flag in first["flags"]),
        *(line for allele in alleles for line in _allele(allele)),
    ]
    terms = {n.removeprefix(EVIDENCE): x for n, x in first.items() if n.startswith(EVIDENCE)}
    lines += [f"  {value + 0:+7.2f}  {plain(name)}" for name, value in terms.items()]
    return [*lines, f"  {first['score']:+7.2f}  score, in log-odds"]


def _allele(allele: dict[str, Any]) -> list[str]:
    names = (allele[name] for name in ("transcript", "hgvs_c", "hgvs_p"))
    facts = {
        "Consequence": f"{plain(allele['consequence'])} ({' '.join(filter(None, names))})",
        "In doubt, without the DNA sequence": allele["alternatives"],
        "Pathogenicity": percent(allele["pathogenicity"]),
        "Frequency": frequency(allele["frequency"]),
        "ClinVar": allele["clinvar"] and f"{plain(allele['clinvar'])}, {allele['clinvar_stars']}*",
        "ACMG, suggested": allele.get("acmg_class")
        and f"{plain(allele['acmg_class'])} ({allele['acmg_codes'] or 'no code met'})",
        "Call": f"{allele['genotype']}, depth {allele['depth'] or '?'}, FILTER {allele['filter']}",
    }
    return [f"  {allele_name(allele)}", *(f"    {k}: {text}" for k, text in facts.items() if text)]


def _set_aside(alleles: pl.DataFrame) -> list[str]:
    lines = []
    for reason, keys in (
        alleles.sort("reason", "key").group_by("reason", maintain_order=True).agg("key").iter_rows()
    ):
        places = ", ".join(map(_place, keys[:_SHOWN_PLACES]))
        if len(keys) == 1:
            lines += ["", f"Set aside: the allele at {places} {REASONS[reason]}."]
        else:
            more = ", ..." * (len(keys) > _SHOWN_PLACES)
            lines += [
                "",
                f"Set aside: each of {len(keys):,} alleles {REASONS[reason]} ({places}{more}).",
            ]
    return lines


def _place(key: int) -> str:
    contig, pos = divmod(key >> CHANGE_BITS, 2**POSITION_BITS)
    return f"{CONTIG_NAMES[contig - 1]}:{pos}" if contig else f"position {pos}"
