"""`varsleuth train amazonforest`."""

from pathlib import Path

import click

from varsleuth.cli import options


@click.command("amazonforest")
@click.argument("variants", type=options.INPUT_FILE)
@click.option("--out", type=options.FOLDER, required=True, metavar="DIR", help="Where to write.")
@click.option(
    "--trees", default=1000, type=click.IntRange(10), show_default=True, help="The largest forest."
)
def command(variants: Path, out: Path, trees: int) -> None:
    """Rerun the AmazonForest study.

    VARIANTS is a table of CLNSIG and the eight calls, as the authors' clinvar.train.csv, or a
    ClinVar VCF annotated with dbNSFP.
    """
    from varsleuth.training.amazonforest.examples import read_examples
    from varsleuth.training.amazonforest.study import run_study

    summary = run_study(read_examples(variants), out, trees)
    forest = summary["forest"]
    click.echo(f"{summary['benign']:,} benign and {summary['pathogenic']:,} pathogenic variants")
    click.echo(f"Forest, out of bag: AUC {forest['auc']:.3f}, error {forest['error']:.1%}")
    for name, key in (("Naive Bayes", "naive_bayes"), ("Linear SVM", "svm")):
        click.echo(f"{name}, 10 folds: AUC {summary[key]['auc']:.3f} ± {summary[key]['sd']:.3f}")
    shares = (f"{name} {share:.2f}" for name, share in summary["gini_importance"].items())
    click.echo(f"Gini importance: {', '.join(shares)}")
    click.echo(f"Wrote the forest, the grids and the plots to {out}")
