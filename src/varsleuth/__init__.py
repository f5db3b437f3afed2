"""Rank a patient's variants by how well they explain the phenotype.

Names are imported on first use, which keeps the command line quick to start.
"""

from importlib import import_module
from typing import TYPE_CHECKING

from varsleuth.errors import DataError, InputError, VarSleuthError

if TYPE_CHECKING:
    from varsleuth.api.cohort import rank_cohort
    from varsleuth.api.explain import explain
    from varsleuth.api.export import export
    from varsleuth.api.genes import rank_genes
    from varsleuth.api.pvp import pvp
    from varsleuth.api.rank import rank, write_result
    from varsleuth.api.reanalysis import reanalyse
    from varsleuth.api.reclassify import reclassify
    from varsleuth.api.score import score
    from varsleuth.outputs.result import read_result
    from varsleuth.pathogenicity.amazonforest import score_calls
    from varsleuth.reference.pack import open_data

__version__ = "0.1.0"
__all__ = [
    "DataError",
    "InputError",
    "VarSleuthError",
    "explain",
    "export",
    "open_data",
    "pvp",
    "rank",
    "rank_cohort",
    "rank_genes",
    "read_result",
    "reanalyse",
    "reclassify",
    "score",
    "score_calls",
    "write_result",
]

_HOMES = {
    "open_data": "reference.pack",
    "rank": "api.rank",
    "write_result": "api.rank",
    "read_result": "outputs.result",
    "explain": "api.explain",
    "rank_genes": "api.genes",
    "score": "api.score",
    "score_calls": "pathogenicity.amazonforest",
    "pvp": "api.pvp",
    "reclassify": "api.reclassify",
    "rank_cohort": "api.cohort",
    "reanalyse": "api.reanalysis",
    "export": "api.export",
}


def __getattr__(name: str) -> object:
    if name not in _HOMES:
        raise AttributeError(f"module 'varsleuth' has no attribute {name!r}")
    return getattr(import_module(f"varsleuth.{_HOMES[name]}"), name)
