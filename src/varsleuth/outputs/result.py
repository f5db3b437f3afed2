"""The result of a ranking, and its folder."""

import json
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import polars as pl

from varsleuth.errors import InputError
from varsleuth.files import StrPath
from varsleuth.outputs.tsv import write_tsv

FORMAT = 1
_SUMMARY, _QUALITY = "result.json", "quality.json"
_FRAMES = ("variants", "genes", "genotypes", "set_aside")
_STORE = "store"
#: Columns of `variants` that only the store keeps.
_INTERNAL = "allele_id", "partner_id", "key", "contig", "kind", "residue", "acmg_detail"


@dataclass(frozen=True)
class Result:
    """A ranking.

    `variants` has a row for each allele of each candidate and `genes` one for each gene, both best
    first. `genotypes` has the family's calls of the ranked alleles. `set_aside` has the key of
    every other allele of the input, with the reason. `summary` is what `result.json` holds, and
    `quality` the sample checks, which may reveal parentage.
    """

    variants: pl.DataFrame
    genes: pl.DataFrame
    genotypes: pl.DataFrame
    set_aside: pl.DataFrame
    summary: dict[str, Any]
    quality: dict[str, Any] = field(default_factory=dict)

    @property
    def notes(self) -> list[str]:
        """What the reader should know of this run."""
        return list(self.summary["notes"])

    def write_into(self, folder: Path) -> None:
        """Write the tables, the summary and the store into an existing folder."""
        write_tsv(self.variants.drop(_INTERNAL, strict=False), folder / "variants.tsv")
        write_tsv(self.genes, folder / "genes.tsv")
        (folder / _STORE).mkdir()
        for name in _FRAMES:
            frame: pl.DataFrame = getattr(self, name)
            path = folder / _STORE / f"{name}.parquet"
            frame.write_parquet(path, compression="lz4", statistics=False)
        summary = {"format": FORMAT, **self.summary}
        for name, content in ((_QUALITY, self.quality), (_SUMMARY, summary)):
            (folder / name).write_text(json.dumps(content, indent=1) + "\n", encoding="utf-8")


def read_result(folder: StrPath) -> Result:
    """Open a folder that `varsleuth rank` wrote."""
    folder = Path(folder)
    try:
        summary = json.loads((folder / _SUMMARY).read_bytes())
        if (version := summary.pop("format")) != FORMAT:
            raise InputError(
                f"{folder} has result format {version}, and this VarSleuth reads format {FORMAT}. "
                "Upgrade VarSleuth."
            )
        frames = {name: pl.read_parquet(folder / _STORE / f"{name}.parquet") for name in _FRAMES}
    except (OSError, KeyError, json.JSONDecodeError, pl.exceptions.PolarsError) as error:
        raise InputError(
            f"{folder} is not a whole result folder ({error}). "
            "Give the folder that `varsleuth rank --out` wrote."
        ) from error
    # A lab may keep the sample checks elsewhere, since they can reveal parentage.
    checks = folder / _QUALITY
    quality = json.loads(checks.read_bytes()) if checks.exists() else {}
    return Result(**frames, summary=summary, quality=quality)
