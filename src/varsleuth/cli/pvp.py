"""`varsleuth pvp`."""

from pathlib import Path
from typing import Any

import click

from varsleuth.cli import options


@click.command("pvp")
@click.option("--file", "-f", "vcf", required=True, type=options.INPUT_FILE, help="The VCF.")
@click.option(
    "--outfile", "-of", metavar="STEM", help="The output's stem. Default: the VCF's path."
)
@click.option("--phenotypes", "-p", multiple=True, metavar="IDS", help="HP or MP ids, with commas.")
@click.option("--omim", "-o", metavar="ID", help="Use a disease's terms and, unless -i, its mode.")
@click.option("--json", "-j", type=options.INPUT_FILE, help="A PhenoTips export or a Phenopacket.")
@click.option("--inh", "-i", metavar="MODE", help="dominant, recessive, x-linked or unknown.")
@click.option("--human", "-h", is_flag=True, help="Use genes' human phenotypes only.")
@click.option("--sp", "-s", is_flag=True, help="Use genes' mouse and fish phenotypes only.")
@click.option("--digenic", "-d", is_flag=True, help="Also rank pairs in interacting genes.")
@click.option("--trigenic", "-t", is_flag=True, help="Also rank triples.")
@click.option("--oligogenic", "-og", is_flag=True, help="Also rank combinations of -n variants.")
@click.option("--combination", "-c", type=int, help="Combinations to keep. Default: 1000.")
@click.option("--ngenes", "-n", type=int, help="The size of an oligogenic one. Default: 4.")
@click.option(
    "--python", "-y", expose_value=False, metavar="PATH", help="Accepted, and not needed."
)
@click.option("--model", metavar="NAME", help="deeppvp (default), deeppvp-rf, or any of `rank`.")
@click.option("--weights", type=options.INPUT_FILE, help="Weights from `varsleuth train`.")
@click.option("--sample", metavar="NAME", help="The patient's column, where a VCF has several.")
@options.build
@options.reference
@options.data
def command(
    vcf: Path,
    outfile: str | None,
    phenotypes: tuple[str, ...],
    human: bool,
    sp: bool,
    pack: Path | None,
    **given: Any,
) -> None:
    """Score every variant as DeepPVP does, with its flags and its files."""
    from varsleuth.api.pvp import pvp
    from varsleuth.inputs.case import terms_or_file
    from varsleuth.reference.pack import open_data

    if not (phenotypes or given["omim"] or given["json"]):
        raise click.UsageError("Give the phenotype with --phenotypes, --omim or --json.")
    if human and sp:
        raise click.UsageError("--human and --sp exclude each other. Give one, or neither.")
    result = pvp(
        vcf,
        [terms_or_file(text) for text in phenotypes],
        species="human" if human else "animal" if sp else "all",
        data=open_data(pack),
        **options.stated(given),
    )
    written = result.write(outfile or vcf)
    options.show_notes(result.notes)
    click.echo(f"Scored {len(result.variants):,} alleles. Wrote {', '.join(map(str, written))}")
