"""Build the benchmark pack: `python benchmarks/build_pack.py SHARED OUT`.

It lies over the embedded HPO of 2025-01-16, and has no ClinVar and no predictor's scores.
"""

import argparse
from pathlib import Path

from population import import_population

from varsleuth.api.data import import_source
from varsleuth.genome import BUILDS

#: Each source's files, under SHARED/data/phenotype.
FILES = {
    "mappings": ["mappings/*hp*", "mappings/upheno*"],
    "mouse": ["mouse/*"],
    "zebrafish": ["zebrafish/*"],
    "string": ["network/string_*"],
    "reactome": ["network/ReactomePathways*"],
    "clingen": ["validity/clingen_gene_validity*"],
    "dosage": ["validity/ClinGen_gene_curation_list*"],
    "g2p": ["validity/*G2P*"],
    "orphanet": ["validity/orphanet_gene_associations*"],
    "mondo": ["mappings/mondo*"],
}


def build_pack(shared: Path, pack: Path) -> None:
    """Install every source of the benchmark pack."""
    for build in BUILDS:
        import_population(shared / "data" / "population", pack, build)
    folder = shared / "data" / "phenotype"
    for source, patterns in FILES.items():
        import_source(source, sorted(path for p in patterns for path in folder.glob(p)), pack)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("shared", type=Path)
    parser.add_argument("out", type=Path)
    arguments = parser.parse_args()
    build_pack(arguments.shared, arguments.out)
