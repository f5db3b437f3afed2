"""Writing the record of a training run, which `pathogenicity.runs` reads."""

import json
from collections.abc import Mapping
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from sklearn.metrics import auc, roc_curve

from varsleuth.files import staged_file
from varsleuth.pathogenicity.runs import FORMAT, SUFFIX

_ROC_POINTS, _BINS, _DIGITS = 60, 10, 4


def evaluation(name: str, labels: NDArray[Any], chances: NDArray[Any]) -> dict[str, Any]:
    """Return the AUC, ROC curve and reliability of held-out probabilities."""
    false, true, _ = roc_curve(labels, chances)
    points = np.unique(np.searchsorted(false + true, np.linspace(0, 2, _ROC_POINTS)))
    bins = np.minimum(chances * _BINS, _BINS - 1).astype(int)
    return {
        "name": name,
        "auc": round(float(auc(false, true)), _DIGITS),
        "roc": np.column_stack([false, true])[points].round(_DIGITS).tolist(),
        "calibration": [
            [*(round(float(v[bins == b].mean()), _DIGITS) for v in (chances, labels)), int(count)]
            for b, count in enumerate(np.bincount(bins))
            if count
        ],
    }


def write_run(
    folder: Path,
    model: str,
    labels: NDArray[Any],
    evaluations: list[dict[str, Any]],
    importance: Mapping[str, float],
) -> None:
    """Write `<model>.metrics.json` for a model that was trained on `labels`."""
    benign, pathogenic = np.bincount(labels).tolist()
    run = {
        "format": FORMAT,
        "model": model,
        "created": datetime.now(UTC).isoformat(timespec="seconds"),
        "counts": {"benign": benign, "pathogenic": pathogenic},
        "evaluations": evaluations,
        "importance": {name: round(value, _DIGITS) for name, value in importance.items()},
    }
    with staged_file(folder / f"{model}{SUFFIX}") as path:
        path.write_text(json.dumps(run) + "\n")
