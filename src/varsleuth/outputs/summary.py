"""What `result.json` says of a run."""

from dataclasses import asdict
from datetime import UTC, datetime
from typing import Any

import polars as pl

from varsleuth import __version__
from varsleuth.inputs.case import Case
from varsleuth.ranking.patient import Patient

#: A gene is called the likely answer from this probability up.
CONVINCING = 0.5
_LISTED_GENES = 20


def summarise(
    run: dict[str, Any], case: Case, genes: pl.DataFrame, calibrated: bool, patient: Patient
) -> dict[str, Any]:
    """Add the case, the verdict and the data's versions to what is recorded of a run."""
    versions = [
        {
            "source": label,
            "version": manifest.version,
            "licence": manifest.licence,
            "kind": manifest.kind,
            "checksum": manifest.digest,
        }
        for label, source in sorted(patient.data.sources.items())
        if (manifest := source.manifest).build in (None, patient.build)
    ]
    findings = {name: getattr(case, name) for name in ("terms", "excluded", "subject")}
    return {
        "varsleuth": __version__,
        "created": datetime.now(UTC).isoformat(timespec="seconds"),
        "verdict": _verdict(genes) if calibrated else None,
        "case": {name: list(x) if isinstance(x, tuple) else x for name, x in findings.items()},
        **run,
        "family": [asdict(member) for member in patient.family.members],
        "data": versions,
        "genes": genes.head(_LISTED_GENES).to_dicts(),
    }


def _verdict(genes: pl.DataFrame) -> dict[str, Any]:
    convincing = genes.filter(pl.col("probability") >= CONVINCING)["gene"]
    return {
        "gene": convincing.first(),
        "threshold": CONVINCING,
        "probability_of_no_answer": 1 - float(genes["probability"].sum()),
    }
