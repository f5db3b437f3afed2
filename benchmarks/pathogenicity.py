"""Accuracy and calibration of the allele predictors, as Markdown tables.

    python benchmarks/pathogenicity.py SHARED [--data PACK] [--plot PNG]

Every variant is scored by the shipped weights of its gene's fold, which never saw that gene.
"""

import argparse
from pathlib import Path

import numpy as np
import polars as pl
import polars.selectors as cs
from cases import load_cases
from matplotlib.figure import Figure
from pathogenicity_sets import case_alleles, labels, rare_alleles, scored
from sklearn.metrics import roc_auc_score

import varsleuth
from varsleuth.annotate.consequence import annotate
from varsleuth.pathogenicity.amazonforest import score_calls
from varsleuth.pathogenicity.predict import predict
from varsleuth.pathogenicity.residues import shards
from varsleuth.pathogenicity.scales import evidence_cuts
from varsleuth.reference.genes import Genes
from varsleuth.training.pathogenicity.examples import settle

SCORES = cs.starts_with("score_", "call_")
BINS = 10
#: dbNSFP's thresholds: the cuts between a tool's calls, and the calls from the lowest score up.
THRESHOLDS = {
    "sift": ([0.0499], "DT"),
    "polyphen2_hvar": ([0.446, 0.908], "BPD"),
    "mutationassessor": ([0.8, 1.935, 3.5], "NLMH"),
    "fathmm": ([-1.5], "DT"),
    "provean": ([-2.5], "DN"),
    "lrt": ([0.001], "DN"),
}

_BENIGN_IN_APP = "L364F S346Y A344T Q294R R268K G251S D243N A235V V225A A201V E192K R16Q"
#: The paper's case study, by its own calls.
ALZHEIMER = {
    "pathogenic": ["APP R328W", "APP R100W", "MPO G344D", "PSEN1 Y159H"],
    "benign": ["ADAM10 R181G", "ADAM10 Q170H", *(f"APP {c}" for c in _BENIGN_IN_APP.split())],
}


class Set:
    """Labelled variants. A stated protein change settles the codon, as a FASTA would."""

    def __init__(self, table: pl.DataFrame, data, *, settled: bool = True) -> None:
        self.table, self._data = table.drop_nulls("label").with_row_index("allele_id"), data
        self._outcomes = annotate(self.table, data, "GRCh38")
        if settled and "protein_change" in table:
            self._outcomes = settle(self._outcomes, self.table.with_columns(missense=False))

    def predict(self, *columns, **options) -> pl.DataFrame:
        """Return each variant's highest verdict, given only `columns` of the scores."""
        given = self.table.select("allele_id", *columns)
        rows = predict(self._outcomes.join(given, "allele_id"), self._data, "GRCh38", **options)
        best = rows.sort("pathogenicity", "gene_id").unique("allele_id", keep="last")
        best = best.select(
            "allele_id", "gene_id", "builtin", "pathogenicity", "effect", term="consequence"
        )
        joined = self.table.join(best, "allele_id", "left", maintain_order="left")
        return joined.with_columns(pl.col("builtin", "pathogenicity").fill_null(0))


def auc(rows: pl.DataFrame, column: str) -> str:
    if rows["label"].n_unique() < 2:
        return "-"
    return f"{roc_auc_score(rows['label'], rows[column]):.3f}"


def show(title: str, header: list[str], rows: list[list]) -> None:
    print(f"\n{title}\n")
    for cells in (header, ["---"] * len(header), *rows):
        print("| " + " | ".join(f"{c:,}" if isinstance(c, int) else c for c in cells) + " |")


def reliability(rows: pl.DataFrame, column: str) -> pl.DataFrame:
    bins = (pl.col(column) * BINS).floor().clip(0, BINS - 1).alias("bin")
    return (
        rows.group_by(bins).agg(pl.len(), said=pl.mean(column), seen=pl.mean("label")).sort("bin")
    )


def calibration_error(rows: pl.DataFrame, column: str) -> str:
    bins = reliability(rows, column)
    return f"{np.average((bins['said'] - bins['seen']).abs(), weights=bins['len']):.3f}"


def clinvar_2026(shared: Path, data) -> pl.DataFrame:
    table = scored(shared, "2026").drop_nulls(["score_alphamissense", "score_cadd"])
    rows = Set(table, data).predict(SCORES)
    subsets = {
        "All": rows,
        "All, from position alone": Set(table, data, settled=False).predict(SCORES),
    }
    subsets["Genes with both labels"] = rows.filter(pl.col("label").n_unique().over("gene_id") == 2)
    gene_ids = data.view(Genes).table["gene_id"]
    tiers = {g: f"ESM-2 {s.model}" for s in shards(data) for g in gene_ids.filter(s.covers)}
    tier = pl.col("gene_id").replace_strict(tiers, default="no table", return_dtype=pl.String)
    subsets |= {f"Proteins with {name}": part for (name,), part in sorted(rows.group_by(tier))}
    columns = "builtin", "score_cadd", "score_alphamissense", "pathogenicity"
    show(
        "ClinVar missense of 2026: AUC",
        ["Variants", "Count", "Built-in", "CADD 1.7", "AlphaMissense", "Meta-predictor"],
        [[name, len(part), *(auc(part, c) for c in columns)] for name, part in subsets.items()],
    )
    return rows


def pejaver_2020(shared: Path, data) -> pl.DataFrame:
    variants = Set(
        scored(shared, "pejaver").filter(set="clinvar_2020").drop_nulls("score_revel"), data
    )
    rows = variants.predict(SCORES)
    lines = [
        ["Built-in model alone", auc(rows, "builtin")],
        ["REVEL by itself", auc(rows, "score_revel")],
    ]
    added = []
    for name in ("sift", "polyphen2_hvar", "cadd", "revel"):
        added.append(f"score_{name}")
        lines.append(
            [f"Meta-predictor, adding {name}", auc(variants.predict(*added), "pathogenicity")]
        )
    columns = rows.select(SCORES).columns
    lines.append([f"Meta-predictor, all {len(columns)} scores", auc(rows, "pathogenicity")])
    random, changes = np.random.default_rng(0), []
    for _ in range(3):
        order = random.permutation(columns).tolist()
        steps = (variants.predict(*order[:count]) for count in range(len(order) + 1))
        changes += np.diff([roc_auc_score(s["label"], s["pathogenicity"]) for s in steps]).tolist()
    lines.append(
        [f"Worst change in {len(changes)} random additions of a score", f"{min(changes):+.4f}"]
    )
    show(f"Pejaver's 2020 set ({len(rows):,} variants)", ["Predictor", "AUC"], lines)
    return rows


def acmg_cuts(rows: pl.DataFrame, data) -> None:
    lines = []
    for code, cuts, sign in zip(("PP3", "BP4"), evidence_cuts(data), (1, -1), strict=True):
        edges = [sign * np.inf, *cuts]
        for strength, outer, cut in zip(
            ("strong", "moderate", "supporting"), edges, cuts, strict=False
        ):
            inside = pl.col("builtin").is_between(*sorted((cut, outer)))
            shares = dict(rows.group_by("label").agg(inside.mean()).rows())
            ratio = f"{shares[1] / shares[0]:.2f}" if shares[0] else "-"
            lines.append([f"{code} {strength}", f"{cut:.4f}", len(rows.filter(inside)), ratio])
    show(
        "ACMG cuts, on Pejaver's 2020 set",
        ["Evidence", "Cut", "Variants", "Likelihood ratio"],
        lines,
    )


def amazonforest(rows: pl.DataFrame) -> pl.Series:
    """The set lacks two calls: HVAR's stands in for HDIV's, and MutationTaster's is D."""
    calls = {
        f"call_{name}": pl.lit(pl.Series(list(letters))).gather(
            sum(pl.col(f"score_{name}") > cut for cut in cuts)
        )
        for name, (cuts, letters) in THRESHOLDS.items()
    }
    return score_calls(
        rows.select(
            **calls,
            call_polyphen2_hdiv=calls["call_polyphen2_hvar"],
            call_mutationtaster=pl.lit("D"),
        )
    )


def resolved(shared: Path, data) -> pl.DataFrame:
    rows = Set(scored(shared, "resolved"), data).predict(SCORES, once_uncertain=True)
    rows = rows.with_columns(forest=amazonforest(rows))
    missense = rows.drop_nulls(["forest", "score_revel", "score_cadd"])
    names = {"pathogenicity": "Meta-predictor", "builtin": "Built-in", "score_cadd": "CADD (at 30)"}
    peers = {"score_revel": "REVEL", "forest": "AmazonForest"}
    lines = []
    for kind, part, columns in (
        ("Missense", missense, names | peers),
        ("All", rows.drop_nulls("score_cadd"), names),
    ):
        for column, name in columns.items():
            high = part.filter(pl.col(column) >= (30 if column == "score_cadd" else 0.9))["label"]
            shares = high.sum() / max(1, len(high)), high.sum() / part["label"].sum()
            lines.append(
                [
                    f"{kind} ({len(part):,})",
                    name,
                    auc(part, column),
                    len(high),
                    *(f"{s:.2f}" for s in shares),
                ]
            )
    header = ["Variants", "Predictor", "AUC", "At 0.9", "Precision", "Recall"]
    show("Once uncertain, since classified", header, lines)
    return rows


def other_consequences(shared: Path, data) -> None:
    table = labels(shared, "capice_clinvar_vkgl_2022-01_grch37").sample(200_000, seed=0)
    rows = Set(table, data).predict().drop_nulls("term")
    lines = [
        [
            term,
            len(part),
            f"{part['label'].mean():.3f}",
            f"{part['builtin'].mean():.3f}",
            auc(part, "builtin"),
            calibration_error(part, "builtin"),
            f"{part['effect'].median():+.1f}",
        ]
        for (term,), part in sorted(
            rows.group_by("term"), key=lambda item: -item[1]["label"].mean()
        )
        if part["label"].sum() >= 10
    ]
    header = [
        "Consequence",
        "Count",
        "Pathogenic",
        "Mean probability",
        "AUC",
        "Calibration error",
        "Median effect",
    ]
    show("Every consequence: ClinVar and VKGL of 2022, from position alone", header, lines)


def causal_against_healthy(shared: Path, data) -> None:
    """Set the published cases' alleles against gnomAD's rare alleles of the same genes."""
    cases = load_cases(shared, data)
    causal = case_alleles(cases, shared)
    healthy = rare_alleles(shared, 40_000, pl.col("gene").is_in([case.gene for case in cases]))
    table = pl.concat([causal.with_columns(label=1), healthy.with_columns(label=0)])
    rows = Set(table, data).predict().drop_nulls("effect")
    parts = {"All": rows, "Missense": rows.filter(term="missense_variant")}
    lines = [[name, part["label"].sum(), auc(part, "effect")] for name, part in parts.items()]
    show(
        "Causal alleles against rare ones of the same genes",
        ["Alleles", "Causal", "AUC of effect"],
        lines,
    )


def alzheimer(data) -> None:
    rows = varsleuth.score([*ALZHEIMER["pathogenic"], *ALZHEIMER["benign"]], data=data)
    chances = dict(rows.group_by("query").agg(pl.max("pathogenicity")).rows())
    lines = [
        [change, call, f"{chances[change]:.2f}"]
        for call, changes in ALZHEIMER.items()
        for change in changes
    ]
    show("The Alzheimer variants of Palheta et al.", ["Change", "AmazonForest", "Built-in"], lines)


def calibration(sets: dict[str, tuple[pl.DataFrame, str]], plot: Path | None) -> None:
    lines = [
        [name, f"{rows['label'].mean():.2f}", calibration_error(rows, column)]
        for name, (rows, column) in sets.items()
    ]
    show("Calibration", ["Predictor and set", "Share pathogenic", "Calibration error"], lines)
    if plot:
        figure = Figure(figsize=(5.5, 5), layout="constrained")
        panel = figure.subplots()
        panel.plot([0, 1], [0, 1], color="grey", linewidth=0.7)
        for name, (rows, column) in sets.items():
            panel.plot(*reliability(rows, column).select("said", "seen"), marker="o", label=name)
        panel.set(xlabel="Probability given", ylabel="Share that is pathogenic")
        panel.legend(fontsize="small")
        figure.savefig(plot, dpi=80)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("shared", type=Path)
    parser.add_argument("--data", type=Path)
    parser.add_argument("--plot", type=Path)
    options = parser.parse_args()
    shared, data = options.shared, varsleuth.open_data(options.data)
    recent, pejaver, later = (run(shared, data) for run in (clinvar_2026, pejaver_2020, resolved))
    sets = {
        "Built-in, ClinVar 2026": (recent, "builtin"),
        "Meta-predictor, ClinVar 2026": (recent, "pathogenicity"),
        "Built-in, Pejaver 2020": (pejaver, "builtin"),
        "Meta-predictor, Pejaver 2020": (pejaver, "pathogenicity"),
        "Meta-predictor, once uncertain": (later, "pathogenicity"),
    }
    calibration(sets, options.plot)
    acmg_cuts(pejaver, data)
    other_consequences(shared, data)
    causal_against_healthy(shared, data)
    alzheimer(data)


if __name__ == "__main__":
    main()
