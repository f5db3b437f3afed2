"""VarSleuth's PhEval runner.

PhEval needs Polars 1 and VarSleuth needs Polars 2, so the runner calls the `varsleuth` command of
another environment.
"""

import json
import shutil
import subprocess
from dataclasses import dataclass
from pathlib import Path

import polars as pl
from pheval.post_processing.post_processing import (
    SortOrder,
    generate_disease_result,
    generate_gene_result,
    generate_variant_result,
)
from pheval.runners.runner import PhEvalRunner
from pheval.utils.phenopacket_utils import create_gene_identifier_map

#: PhEval gives a miss the score 0, so log-odds, which may be lower, would not do.
_SCORE = pl.col("probability").cast(pl.Float64).alias("score")
#: PhEval maps diseases to Mondo one at a time, so only the best are handed over.
_DISEASES = 200
_VCFS = (".vcf.gz", ".vcf")


@dataclass
class VarSleuthRunner(PhEvalRunner):
    """Ranks a corpus with `varsleuth cohort`, which never reads a phenopacket's diagnosis."""

    def prepare(self) -> None:
        """Write the manifest. A case's VCF is the one in `vcf/` that has its name."""
        packets = sorted(self._phenopackets.absolute().glob("*.json"))
        rows = [(path.stem, str(self._vcf_of(path)), str(path)) for path in packets]
        manifest = pl.DataFrame(rows, ["id", "vcf", "case"], orient="row")
        manifest.write_csv(self._manifest, separator="\t")

    def run(self) -> None:
        """Rank the cases. One that fails counts as a miss."""
        options = self.input_dir_config.tool_specific_configuration_options or {}
        program = shutil.which(options.get("command", "varsleuth"))
        if program is None:
            raise SystemExit("Put varsleuth on the PATH, or its path in config.yaml as `command`.")
        self._record.unlink(missing_ok=True)
        own = ["cohort", self._manifest, "--out", self.raw_results_dir]
        subprocess.run([program, *own, *map(str, options.get("arguments", ()))], check=False)
        if not self._record.exists():
            raise SystemExit("varsleuth cohort did not finish. Its message is above.")

    def post_process(self) -> None:
        """Hand each case's genes, variants and diseases to PhEval."""
        config, identifiers = self.input_dir_config, _ensembl_ids()
        kinds = (
            (config.gene_analysis, generate_gene_result, lambda at: _genes(at, identifiers)),
            (config.variant_analysis, generate_variant_result, _variants),
            (config.disease_analysis, generate_disease_result, _diseases),
        )
        for case in json.loads(self._record.read_bytes())["cases"]:
            store, name = self.raw_results_dir / case["folder"] / "store", f"{case['id']}.json"
            for wanted, generate, read in kinds:
                if wanted and not case["error"]:
                    generate(
                        results=read(store),
                        sort_order=SortOrder.DESCENDING,
                        output_dir=self.output_dir,
                        result_path=Path(name),
                        phenopacket_dir=self._phenopackets,
                    )

    @property
    def _phenopackets(self) -> Path:
        return Path(self.testdata_dir, "phenopackets")

    @property
    def _manifest(self) -> Path:
        return self.tool_input_commands_dir / "manifest.tsv"

    @property
    def _record(self) -> Path:
        return self.raw_results_dir / "cohort.json"

    def _vcf_of(self, packet: Path) -> Path:
        """Fall back on the name that the phenopacket gives, as `pheval-utils` writes it."""
        files = json.loads(packet.read_bytes()).get("files", ())
        names = [packet.stem + suffix for suffix in _VCFS]
        names += [Path(file["uri"]).name for file in files if file["uri"].endswith(_VCFS)]
        paths = [packet.parents[1] / "vcf" / name for name in names]
        return next(filter(Path.exists, paths), paths[0])


def _read(path: Path, *columns: str) -> pl.DataFrame:
    return pl.read_parquet(path, columns=[*columns, "probability"], glob=False)


def _ensembl_ids() -> pl.DataFrame:
    """Map Entrez ids to PhEval's own symbols and Ensembl ids, which its truth is written in."""
    known = create_gene_identifier_map().drop_nulls("identifier")
    entrez, ensembl = (known.filter(identifier_type=kind) for kind in ("entrez_id", "ensembl_id"))
    return (
        entrez.select("gene_symbol", gene_id=pl.col("identifier").cast(pl.UInt32, strict=False))
        .join(ensembl.select("gene_symbol", "identifier"), on="gene_symbol", how="left")
        .unique("gene_id")
    )


def _genes(store: Path, identifiers: pl.DataFrame) -> pl.DataFrame:
    genes = _read(store / "genes.parquet", "gene", "gene_id")
    return genes.join(identifiers, on="gene_id", how="left").select(
        _SCORE,
        gene_symbol=pl.coalesce("gene_symbol", "gene"),
        gene_identifier=pl.col("identifier").fill_null(""),
    )


def _variants(store: Path) -> pl.DataFrame:
    """Give each allele once, at its best. The two of a pair share a rank."""
    alleles = _read(store / "variants.parquet", "rank", "chrom", "pos", "end", "ref", "alt")
    return alleles.unique(["chrom", "pos", "ref", "alt"], keep="first", maintain_order=True).select(
        _SCORE,
        "ref",
        "alt",
        chrom=pl.col("chrom").str.strip_prefix("chr"),
        start=pl.col("pos").cast(pl.Int64),
        end=pl.col("end").cast(pl.Int64),
        grouping_id=pl.col("rank").cast(pl.String),
    )


def _diseases(store: Path) -> pl.DataFrame:
    candidates = _read(store / "variants.parquet", "disease").drop_nulls("disease")
    best = candidates.unique("disease", keep="first", maintain_order=True)
    return best.head(_DISEASES).select(_SCORE, disease_identifier="disease")
