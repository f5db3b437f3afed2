"""`varsleuth rank`."""

from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from varsleuth.cli import options

if TYPE_CHECKING:
    from varsleuth.outputs.result import Result
    from varsleuth.reference.pack import Data

SHOWN = 10


@click.command("rank")
@click.argument("vcf", nargs=-1, required=True, type=options.INPUT_FILE)
@options.hpo
@options.exclude_hpo
@options.case
@options.disease
@options.sex
@click.option("--sample", metavar="NAME", help="The patient's column, where a VCF has several.")
@click.option("--ped", type=options.INPUT_FILE, help="A PED file or a Phenopacket Family.")
@options.build
@options.reference
@options.ranking
@options.export
@options.data
@click.option("--out", required=True, type=options.FOLDER, metavar="DIR", help="The result folder.")
def command(
    hpo: tuple[str, ...],
    excluded: tuple[str, ...],
    export: tuple[str, ...],
    pack: Path | None,
    out: Path,
    **given: Any,
) -> None:
    """Rank a patient's variants by how well they explain the phenotype.

    VCF is a VCF or BCF file on GRCh37 or GRCh38. Give several for a patient's small and structural
    calls, or for relatives with files of their own.
    """
    from varsleuth.api import export as exports
    from varsleuth.api.rank import rank
    from varsleuth.inputs.case import terms_or_file
    from varsleuth.reference.pack import open_data

    present, absent = ([terms_or_file(text) for text in texts] for texts in (hpo, excluded))
    data, formats = open_data(pack), exports.parse_formats(export)
    result = rank(hpo=present, excluded=absent, data=data, **options.stated(given))
    show(result, out, data)
    exports.export(result, out, formats, data)


def show(result: "Result", out: Path, data: "Data") -> None:
    """Write a result, and print its best candidates."""
    from varsleuth.api.rank import write_result
    from varsleuth.outputs.terminal import best_candidates

    write_result(result, out, data)
    options.show_notes(result.notes)
    if result.quality.get("alarms"):
        options.show_notes([f"The samples failed a check. Read {out / 'quality.json'}."])
    click.echo(best_candidates(result, SHOWN))
    click.echo(f"Open {out / 'report.html'} to see why. For research use, not for diagnosis.")
