"""Write exomes of people drawn from the population frequencies, on GRCh37.

    python benchmarks/simulate.py ../shared PACK OUT [--people 30] [--seed 1]

Ancestry and sex rotate, and every third person has the runs of homozygosity of a child of first
cousins. Alleles that no table has are added at the rates that the three real exomes show. Those
rates count false calls, so each call has the reads of a like call in one of those exomes.
"""

import argparse
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import polars as pl
from backgrounds import real_backgrounds
from population import GROUPS

import varsleuth
from varsleuth.annotate.consequence import annotate
from varsleuth.genome import CONTIG_LENGTHS, CONTIG_NAMES, X, Y, contig_codes
from varsleuth.ranking.patient import Patient
from varsleuth.reference.pack import EMBEDDED, Data
from varsleuth.reference.transcripts import Transcripts

SITE = ("contig", "pos", "ref", "alt")
#: Alleles a person that are in no table, and the share of them that is homozygous.
UNLISTED = {
    "missense": (30, 0.02),
    "artefact": (20, 0.1),
    "unsurveyed": (90, 0.05),
    "frameshift": (10, 0.05),
    "inframe": (8, 0.05),
    "long frameshift": (4, 0.3),
    "long inframe": (12, 0.3),
    "synonymous": (250, 0.05),
    "splice_region": (100, 0.08),
    "intronic": (600, 0.2),
}
#: These are far more than mutation makes, so they take the reads of real unlisted calls.
DOUBTFUL = ("artefact", "frameshift", "long frameshift")
#: The shares of a person's common alleles that the tables miss.
MISSED_SNV, MISSED_INDEL = 0.004, 0.12
#: Real call sets differ this many times either way in those rates.
SPREAD = 2.0
#: Whether gnomAD saw an allele once at most.
ONCE = pl.sum_horizontal(GROUPS) < 1e-5
RUN_LENGTH, RUN_SHARE = 15_000_000, 1 / 16
SNV = pl.col("ref").str.len_bytes() + pl.col("alt").str.len_bytes() == 2
EMBEDDED_DATA = Data(EMBEDDED)
OTHER_BASE = {"A": "C", "C": "G", "G": "T", "T": "A"}


@dataclass(frozen=True)
class Person:
    group: str
    sex: str
    inbred: bool

    @classmethod
    def number(cls, index: int) -> "Person":
        return cls(GROUPS[index % len(GROUPS)], ("male", "female")[index % 2], index % 3 == 2)


class Population:
    def __init__(self, shared: Path) -> None:
        def read(name: str) -> pl.DataFrame:
            table = pl.read_parquet(shared / f"data/population/{name}.parquet")
            return table.with_columns(contig_codes(table["chrom"]), pos="pos37").drop("chrom")

        main = read("gnomad211_exomes_protein_altering")
        failed = read("gnomad2_genomes_failed_sites").rename({"af_lower95": "af"})
        lists = [read("common_af_grch37"), read("exac03_over_10pct"), failed]
        others = pl.concat(table.select(*SITE, "af") for table in lists)
        others = others.unique(SITE, keep="first", maintain_order=True)
        others = others.join(main, on=["contig", "pos"], how="anti", maintain_order="left")
        self.listed = pl.concat(
            [main.select(*SITE, *GROUPS), others.select(*SITE, **dict.fromkeys(GROUPS, "af"))],
            how="vertical_relaxed",
        )
        self.pools = _pools(main, failed, read("gnomad211_exomes_seen_sites"))

    def draw(self, person: Person, rng: np.random.Generator) -> pl.DataFrame:
        """Return a person's alleles, with whether each of the two copies has it."""
        frequency = self.listed[person.group].to_numpy()
        first, second = rng.random((2, len(frequency)), np.float32) < frequency
        listed = self.listed.select(*SITE, first=first, second=second)
        parts = [_some_missed(listed.filter(pl.col("first") | pl.col("second")), rng)]
        scale = SPREAD ** rng.uniform(-1, 1)
        for name, (count, homozygous) in UNLISTED.items():
            drawn = self.pools[name].sample(rng.poisson(count * scale), seed=rng.integers(2**31))
            both, side = rng.random((2, len(drawn))) < [[homozygous], [0.5]]
            copies = {"first": both | side, "second": both | ~side}
            parts.append(drawn.select(*SITE, **copies, doubtful=name in DOUBTFUL))
        alleles = pl.concat(parts, how="vertical_relaxed").sort(SITE)
        alleles = alleles.unique(["contig", "pos"], keep="first", maintain_order=True)
        one_copy = (pl.col("contig") == X) & (person.sex == "male")
        if person.inbred:
            block = alleles["contig"].to_numpy(), alleles["pos"].to_numpy() // RUN_LENGTH
            one_copy |= pl.Series((rng.random((len(CONTIG_NAMES) + 1, 20)) < RUN_SHARE)[block])
        return alleles.with_columns(
            second=pl.when(one_copy).then("first").otherwise("second")
        ).filter(pl.col("first") | pl.col("second"), pl.col("contig") != Y)


def _some_missed(alleles: pl.DataFrame, rng: np.random.Generator) -> pl.DataFrame:
    """Turn a few listed alleles into their like at the same site, which no table has."""
    growth = pl.col("alt").str.len_bytes().cast(pl.Int32) - pl.col("ref").str.len_bytes()
    missed = pl.lit(rng.random(len(alleles))) < pl.when(SNV).then(MISSED_SNV).otherwise(
        MISSED_INDEL
    )
    anchor = pl.col("ref").str.head(1)
    inserted = anchor + pl.when(growth % 3 == 0).then(pl.lit("CAGCAA")).otherwise(pl.lit("GATC"))
    alleles = alleles.with_row_index("allele_id")
    changed = alleles.with_columns(
        ref=anchor, alt=pl.when(SNV).then(_other_alt()).otherwise(inserted), doubtful=True
    ).filter(alleles.select(missed).to_series())
    # The like of a common allele is no stop gain, which would make most people ill.
    stops = annotate(changed, EMBEDDED_DATA, "GRCh37").filter(consequence="stop_gained")
    changed = changed.join(stops, "allele_id", "anti", maintain_order="left")
    return alleles.with_columns(doubtful=False).update(changed, on="allele_id").drop("allele_id")


def _other_alt() -> pl.Expr:
    changed = pl.col("alt").replace(OTHER_BASE)
    return pl.when(changed == pl.col("ref")).then(changed.replace(OTHER_BASE)).otherwise(changed)


def _pools(main: pl.DataFrame, failed: pl.DataFrame, seen: pl.DataFrame) -> dict[str, pl.DataFrame]:
    """Make unlisted alleles at listed sites, since no other REF bases are known."""
    sites, changed = main.filter(SNV).gather_every(10).select(SITE), _other_alt()
    # Healthy people's truncations spare the genes that cannot bear them.
    truncated = main.filter(pl.col("effect").is_in(["frameshift", "stop_gained"]), ONCE)
    broken = truncated.select("contig", "pos", ref=pl.col("ref").str.head(1))
    exons = Transcripts(EMBEDDED_DATA, "GRCh37").exons.filter("main", pl.col("end") > 0)
    return {
        "missense": _like_singletons(sites, main),
        "artefact": failed.filter(SNV).with_columns(alt=changed),
        "unsurveyed": seen.filter(effect="missense").join(
            main, SITE, "anti", maintain_order="left"
        ),
        "frameshift": broken.with_columns(alt=pl.col("ref") + "T"),
        "inframe": sites.with_columns(alt=pl.col("ref") + "GCT"),
        "long frameshift": broken.with_columns(alt=pl.col("ref") + "GCTGA" * 4),
        "long inframe": sites.with_columns(alt=pl.col("ref") + "GCT" * 7),
        "synonymous": seen.filter(effect="synonymous"),
        "splice_region": seen.filter(effect="splice_region"),
        "intronic": exons.select(
            "contig", pos=pl.col("end") + 9 + pl.col("end") % 12, ref=pl.lit("A"), alt=pl.lit("G")
        ),
    }


def _like_singletons(sites: pl.DataFrame, main: pl.DataFrame) -> pl.DataFrame:
    """Draw unlisted alleles with the singletons' changes, which a new person's alleles share."""

    def changes(alleles: pl.DataFrame) -> pl.DataFrame:
        alleles = alleles.select(SITE).with_row_index("allele_id")
        found = annotate(alleles, EMBEDDED_DATA, "GRCh37").filter("main")
        codon = (pl.col("cds_pos") - 1) % 3
        kind = pl.format("{}{}{}", "aa_ref", codon, pl.col("hgvs_c").str.tail(3))
        kinds = found.select("allele_id", kind=kind).drop_nulls().unique("allele_id", keep="first")
        return alleles.join(kinds, "allele_id", maintain_order="left")

    singletons = main.filter(SNV, ONCE).gather_every(10)
    others = sites.drop("alt").join(pl.DataFrame({"alt": list("ACGT")}), how="cross")
    others = others.filter(pl.col("ref") != pl.col("alt")).join(main, SITE, "anti").sort(SITE)
    pool = changes(others).join(changes(singletons)["kind"].value_counts(), "kind").sort(SITE)
    chances = pool.select(pl.col("count") / pl.len().over("kind")).to_series().to_numpy()
    return pool[np.random.default_rng(0).choice(len(pool), 50_000, p=chances / chances.sum())]


def real_calls(person: Patient) -> pl.DataFrame:
    """Return the reads of a real person's coding calls, as VCF fields."""
    coding = person.alleles.filter(pl.col("cds_pos").is_not_null(), alt_count=1)
    calls = coding.unique("allele_id", keep="first").join(person.genotypes, "allele_id")
    depth, support = pl.col("depth"), pl.col("alt_depth")
    quality = pl.col("gq").cast(pl.Int32).cast(pl.String).fill_null(".")
    return (
        calls.sort("allele_id")
        .select(
            doubtful=pl.col("frequency").eq_missing(0),
            homozygous=pl.col("copies") == pl.col("ploidy"),
            QUAL="qual",
            FILTER=pl.when("passed").then(pl.lit("PASS")).otherwise(pl.lit("failed")),
            reads=pl.format("{},{}:{}:{}", (depth - support).clip(0), support, depth, quality),
        )
        .drop_nulls()
    )


def with_reads(alleles: pl.DataFrame, real: pl.DataFrame, rng: np.random.Generator) -> pl.DataFrame:
    """Give each allele the reads of a real call that is as doubtful and as homozygous."""
    kind = "doubtful", "homozygous"
    pools = real.partition_by(kind, as_dict=True, include_key=False)
    alleles = alleles.with_columns(homozygous=pl.col("first") & pl.col("second"))
    return pl.concat(
        rows.hstack(pools[key][rng.integers(len(pools[key]), size=len(rows))])
        for key, rows in alleles.group_by(kind, maintain_order=True)
    ).sort(SITE)


def write_vcf(alleles: pl.DataFrame, path: Path) -> None:
    lengths = zip(CONTIG_NAMES, CONTIG_LENGTHS["GRCh37"], strict=True)
    contigs = "".join(f"##contig=<ID={name},length={length}>\n" for name, length in lengths)
    records = alleles.select(
        pl.col("contig").replace_strict(dict(enumerate(CONTIG_NAMES, 1))).alias("#CHROM"),
        POS="pos",
        ID=pl.lit("."),
        REF="ref",
        ALT="alt",
        QUAL="QUAL",
        FILTER="FILTER",
        INFO=pl.lit("."),
        FORMAT=pl.lit("GT:AD:DP:GQ"),
        person=pl.format("{}/1:{}", pl.col("homozygous").cast(pl.UInt8), "reads"),
    )
    path.write_text(f"##fileformat=VCFv4.2\n{contigs}{records.write_csv(separator=chr(9))}")


def simulate(shared: Path, data: Data, out: Path, people: int, seed: int) -> dict[Path, Person]:
    """Write the people unless they are all in `out`, and return them by their files."""
    out.mkdir(parents=True, exist_ok=True)
    everyone = {out / f"person{seed}-{i:03}.vcf": Person.number(i) for i in range(people)}
    if not all(path.exists() for path in everyone):
        population = Population(shared)
        real = [real_calls(person) for person in real_backgrounds(shared, data)]
        for index, (path, person) in enumerate(everyone.items()):
            rng = np.random.default_rng([seed, index])
            alleles = population.draw(person, rng)
            write_vcf(with_reads(alleles, real[rng.integers(len(real))], rng), path)
    return everyone


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("shared", type=Path)
    parser.add_argument("data", metavar="pack", type=varsleuth.open_data)
    parser.add_argument("out", type=Path)
    parser.add_argument("--people", type=int, default=30)
    parser.add_argument("--seed", type=int, default=1)
    simulate(**vars(parser.parse_args()))
