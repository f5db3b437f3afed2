"""The healthy people into whom cases are spiked."""

import gzip
import tempfile
from pathlib import Path

from varsleuth.ranking.patient import Patient
from varsleuth.reference.pack import Data
from varsleuth.training.ranker.train import load_patient

REAL = {
    "corpas_pfeiffer.grch37": "male",
    "NA12878_freebayes.grch37": "female",
    "ERR031940.grch38": "male",
}


def real_backgrounds(shared: Path, data: Data) -> list[Patient]:
    """Return the three real exomes, without ID, INFO or the spike that one came with."""
    people = []
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "background.vcf"
        for name, sex in REAL.items():
            with gzip.open(shared / f"data/exomes/{name}.vcf.gz", "rt") as lines:
                path.write_text("".join(_cleared(line) for line in lines if "SPIKED;" not in line))
            people.append(load_patient(path, data, sex))
    return people


def _cleared(line: str) -> str:
    if line.startswith("#"):
        return line
    cells = line.split("\t")
    cells[2] = cells[7] = "."
    return "\t".join(cells)
