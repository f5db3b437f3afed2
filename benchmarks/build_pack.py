"""Build the benchmark pack: `python benchmarks/build_pack.py SHARED OUT`.

It lies over the embedded HPO of 2025-01-16, and has no ClinVar and no predictor's scores.
"""

import argparse
from pathlib import Path

from population import import_population

from varsleuth.genome import BUILDS


def build_pack(shared: Path, pack: Path) -> None:
    """Install every source of the benchmark pack."""
    for build in BUILDS:
        import_population(shared / "data" / "population", pack, build)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("shared", type=Path)
    parser.add_argument("out", type=Path)
    arguments = parser.parse_args()
    build_pack(arguments.shared, arguments.out)
