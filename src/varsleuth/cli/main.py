"""The `varsleuth` command, and the one place where expected errors become messages."""

from typing import Any

import click

from varsleuth import __version__
from varsleuth.cli.lazy import LazyGroup
from varsleuth.errors import VarSleuthError

_SUMMARIES = {
    "rank": "Rank a patient's variants by how well they explain the phenotype.",
    "explain": "Say why a gene or variant stands where it does, or is absent.",
    "genes": "Rank genes and diseases from the phenotype alone.",
    "score": "Give variants a consequence and a probability of pathogenicity.",
    "reclassify": "Score ClinVar's uncertain and conflicting variants.",
    "cohort": "Rank many cases, on this machine or a cluster.",
    "reanalyse": "List what is new or has risen since an earlier run.",
    "serve": "Run the web app on this machine.",
    "pvp": "Score every variant as DeepPVP does, with its flags and its files.",
    "data": "Fetch, import, list and check reference data.",
    "train": "Refit a model.",
    "demo": "Rank a small synthetic patient.",
}


class _Main(LazyGroup):
    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except BrokenPipeError:
            raise
        except (VarSleuthError, OSError) as error:
            raise click.ClickException(str(error)) from error


@click.group(cls=_Main, prefix="varsleuth.cli.", summaries=_SUMMARIES)
@click.version_option(__version__, prog_name="varsleuth")
def main() -> None:
    """Find the variant that explains a patient's illness.

    VarSleuth is a research tool, not a diagnostic device.
    """
