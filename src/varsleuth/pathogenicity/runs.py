"""The record of a training run: counts, held-out curves and importances, as one JSON file."""

import json
from pathlib import Path
from typing import Any

from varsleuth.errors import InputError
from varsleuth.pathogenicity.amazonforest import FOREST
from varsleuth.reference.pack import EMBEDDED

FORMAT = 1
SUFFIX = ".metrics.json"
_FIELDS = {"format", "model", "created", "counts", "evaluations", "importance"}


def read_run(path: Path) -> dict[str, Any]:
    """Return `model`, `created`, `counts`, `importance` and `evaluations`.

    An evaluation has `name`, `auc`, `roc` (false and true positive rates) and `calibration` (the
    probability given, the share that is pathogenic, and the count, in each tenth).
    """
    try:
        run = json.loads(path.read_bytes())
    except ValueError:
        run = None
    if not isinstance(run, dict) or not run.keys() >= _FIELDS or run["format"] != FORMAT:
        raise InputError(f"{path} is not a {SUFFIX} file that this `varsleuth train` wrote.")
    return run


def shipped_runs() -> list[dict[str, Any]]:
    """Return the runs that made the models in the package."""
    return [read_run(p) for home in (EMBEDDED, FOREST.parent) for p in home.glob(f"*{SUFFIX}")]
