"""The partial copies of gnomAD and ExAC under SHARED/data/population, as frequency sources."""

from collections.abc import Iterator
from pathlib import Path

import polars as pl

from varsleuth.genome import Build, contig_codes, trim_alleles
from varsleuth.reference.allele_writer import AlleleWriter
from varsleuth.reference.alleles import KIND
from varsleuth.reference.pack import Manifest, write_source

GROUPS = ("af_afr", "af_amr", "af_eas", "af_nfe", "af_sas")
#: One allele among gnomAD 2.1.1's exomes: the least that a listed variant can have.
SINGLETON = 1 / 251_496
#: GRCh38 replaced reference bases only where the other allele is about this common or more.
SWAPPABLE = 0.05


def _complement(column: str) -> pl.Expr:
    return pl.col(column).str.reverse().str.replace_many(list("ACGT"), list("TGCA"))


def _placed(table: pl.DataFrame, build: Build) -> pl.DataFrame:
    """Give a table `pos` on `build`. Rows that do not lift are dropped."""
    own, other = ("37", "38") if build == "GRCh37" else ("38", "37")
    if f"pos{own}" in table:
        return table.rename({f"pos{own}": "pos"}).drop_nulls("pos")
    flipped = pl.col(f"revcomp{own}").fill_null(False)
    return table.with_columns(
        *(pl.when(flipped).then(_complement(c)).otherwise(c).alias(c) for c in ("ref", "alt")),
        pos=pl.col(f"pos{other}") + pl.col(f"shift{own}"),
    ).drop_nulls("pos")


def _swapped(table: pl.DataFrame) -> pl.DataFrame:
    """Return common SNVs the other way round, as a call reads where the reference base changed.

    Where it did not change, no call has that ALT, so the extra row is never found.
    """
    snv = pl.col("ref").str.len_bytes() + pl.col("alt").str.len_bytes() == 2
    lowest = pl.min_horizontal(GROUPS) if GROUPS[0] in table else pl.col("frequency")
    uncounted = [pl.lit(None).alias("homozygotes")] if "homozygotes" in table else []
    return table.filter(snv, pl.col("frequency") >= SWAPPABLE).with_columns(
        *uncounted, ref="alt", alt="ref", frequency=(1 - lowest).clip(SINGLETON)
    )


def _tables(folder: Path, build: Build) -> Iterator[tuple[str, str, pl.DataFrame, bool]]:
    """Yield each source's name, version and rows, and whether to add them swapped.

    The list of sites merely seen in gnomAD is not used, since it bounds no frequency. M-CAP is left
    out, since only rare variants seen in gnomAD have it, which would give a spike away.
    """

    def read(name: str, *columns: str, **values: pl.Expr | str | bool) -> pl.DataFrame:
        place = pl.selectors.matches(r"^(chrom|ref|alt|(pos|shift|revcomp)3[78])$")
        scan = pl.scan_parquet(folder / f"{name}.parquet")
        return scan.select(place, *columns, **values).collect()

    lifted = build == "GRCh38"
    popmax = pl.max_horizontal(GROUPS).clip(SINGLETON)
    main = read("gnomad211_exomes_protein_altering", *GROUPS, frequency=popmax, artefact=False)
    yield "gnomad-exomes", "2.1.1, in part", main, lifted
    floor = pl.when("popmax_over_5pct").then(0.05).otherwise(0.01)
    common = read("gnomad211_exomes_popmax_over_1pct", frequency=floor, artefact=False)
    yield "gnomad-at-least", "2.1.1, popmax as a lower bound", common, False
    yield "gnomad-common", "2017", read(f"common_af_{build.lower()}", frequency="af"), False
    failed = read("gnomad2_genomes_failed_sites", frequency="af_lower95", artefact=True)
    yield "gnomad-failed", "2, genomes", failed, False
    exac = read(
        "exac03_over_10pct", "homozygotes", frequency="af", artefact=pl.col("filter") != "PASS"
    )
    yield "exac-common", "0.3", exac, lifted
    yield "1000g-common", "phase 3", read("registry_1000g_common_af", frequency="af"), False


def import_population(folder: Path, pack: Path, build: Build) -> None:
    """Install one source for each table."""
    for name, version, table, swap in _tables(folder, build):
        table = _placed(table, build)
        table = table.with_columns(contig_codes(table["chrom"]))
        # Only the main table is complete, and only for these kinds of allele.
        covers = ["altering_snv", "frameshift"] if name == "gnomad-exomes" else []
        manifest = Manifest(name, KIND, version, "CC0 or ODbL", build, {"covers": covers})
        columns = [c for c in ("frequency", "homozygotes", "artefact") if c in table]
        with write_source(pack, manifest) as source:
            writer = AlleleWriter(source, columns)
            writer.add(trim_alleles(table))
            if swap:
                writer.add(_swapped(table))
            writer.finish()
