"""DeepPVP's and OligoPVP's files, with their columns."""

from dataclasses import dataclass
from pathlib import Path

import polars as pl
import polars.selectors as cs

from varsleuth.files import StrPath, inert, staged_folder

_SITE = {
    "Chr": "chrom",
    "Start": "vcf_pos",
    "Ref": "vcf_ref",
    "Alt": "vcf_alt",
    "GT": "genotype",
    "Gene": "gene",
}
_CADD = pl.coalesce("cadd", "stand_in")
_SCORES = {"Sim_Score": "similarity", "Prediction_Score": "score"}
_RESULT: dict[str, str | pl.Expr] = {
    **_SITE,
    "CADD": _CADD,
    "GWAVA": "gwava",
    "DANN": "dann",
    **_SCORES,
}
_MEMBER: dict[str, str | pl.Expr] = {**_SITE, "CADD": _CADD, **_SCORES}
_UNNUMBERED = ("CADD", "Sim_Score")
_DECIMALS = 6


@dataclass(frozen=True)
class PvpResult:
    """`variants` has a row for each allele, best first, whose `score` is a probability.

    `combinations` holds what `best_combinations` found, by kind: digenic, trigenic or oligogenic.
    `sizes` has the number of variants in a combination of each kind.
    """

    variants: pl.DataFrame
    combinations: dict[str, pl.DataFrame]
    sizes: dict[str, int]
    notes: tuple[str, ...]

    def write(self, stem: StrPath) -> list[Path]:
        """Write `stem`.res and a file for each kind of combination, and return their paths."""
        paths = {kind: Path(f"{stem}.{kind}") for kind in ("res", *self.combinations)}
        with staged_folder(paths["res"].parent) as stage:
            _write(self.variants.select(**_RESULT), list(_RESULT), stage / paths["res"].name)
            for kind, found in self.combinations.items():
                _write(*_side_by_side(found, self.sizes[kind]), stage / paths[kind].name)
        return list(paths.values())


def _side_by_side(found: pl.DataFrame, size: int) -> tuple[pl.DataFrame, list[str]]:
    """Return a row for each combination, and the header, in which some names repeat."""
    members = found.select(**_MEMBER)
    columns = [
        column.alias(f"{column.name}{place + 1}")
        for place in range(size)
        for column in members.gather_every(size, place)
    ]
    table = pl.DataFrame([*columns, found["combined_score"].gather_every(size)])
    names = [name[:-1] if name[:-1] in _UNNUMBERED else name for name in table.columns[:-1]]
    return table, [*names, "Combined_Score"]


def _write(table: pl.DataFrame, header: list[str], path: Path) -> None:
    rounded = table.with_columns(cs.float().cast(pl.Float64).round(_DECIMALS))
    with path.open("wb") as file:
        file.write(("\t".join(header) + "\n").encode())
        inert(rounded).write_csv(
            file, separator="\t", include_header=False, null_value=".", float_scientific=False
        )
