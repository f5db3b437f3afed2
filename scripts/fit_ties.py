"""Refit embedded/ties.tsv, which the next build of the source `transcripts` applies.

python benchmarks/known_bases.py ../shared BASES
python scripts/fit_ties.py CACHE BASES
"""

import argparse
from pathlib import Path

import polars as pl
from embedded import ties, transcripts, upstream


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("cache", type=Path, help="a folder that keeps the downloaded packages")
    parser.add_argument("bases", type=Path, help="a table of build, contig, pos, ref and common")
    options = parser.parse_args()
    models, records = transcripts.nuclear_models(options.cache), upstream.records(options.cache)
    ties.fit(models, records, pl.read_parquet(options.bases))


if __name__ == "__main__":
    main()
