"""Fetching the standard set from a faulty mirror on loopback that holds the native excerpts."""

import gzip
import hashlib
import shutil
import zipfile
from pathlib import Path

from mirror import Mirror

from varsleuth.api.data import Fetched, fetch, plan_fetch

#: Stand-ins, under SHARED/data, for the files of which no copy there has the same name.
STAND_INS = {
    "Homo_sapiens.GRCh38.dna.primary_assembly.fa.gz": "genome/GRCh38.chr9.1-1Mb.fa.gz",
    "MANE.GRCh38.v1.5.refseq_rna.fna.gz": "genome/native/MANE.v1.4.refseq_rna.excerpt.fna",
    "MANE.GRCh38.v1.5.refseq_genomic.gff.gz": "genome/GRCh38.chr9.1-1Mb.mane.gff3.gz",
    "clinvar.vcf.gz": "variants/labels/clinvar_2020-08_pathogenic_grch38.vcf.gz",
    "af-only-gnomad.vcf.gz": "variants/formats/gnomad_v4.0_exomes_grch38.vcf.gz",
    "AlphaMissense_hg38.tsv.gz": "variants/formats/alphamissense_hg38.tsv.gz",
    "G2P_all.csv": "phenotype/validity/DDG2P.csv.gz",
    "en_product6.xml": "phenotype/format_samples/orphanet_en_product6.sample.xml.gz",
    "MGI_GenePheno.rpt": "phenotype/format_samples/MGI_GenePheno.sample.rpt",
    "id_map_zfin.tsv": "phenotype/zebrafish/zp_id_map_zfin.tsv.gz",
    "ReactomePathways.gmt.zip": "phenotype/network/ReactomePathways.2022.gmt.gz",
}
#: The catalogue pins this file's checksum, which its stand-in does not have.
CATALOGUE = '[gnomad-light]\nfiles = [{url = "https://x/af-only-gnomad.vcf.gz", build = "GRCh38"}]'
#: There is no native excerpt of these.
WITHOUT = ("gnomad-mito", "string")


def _publish(data: Path, name: str, path: Path) -> None:
    origin = data / STAND_INS[name] if name in STAND_INS else next(data.glob(f"*/*/{name}.gz"))
    content = origin.read_bytes()
    content = gzip.decompress(content) if origin.suffix == ".gz" else content
    path.parent.mkdir(parents=True, exist_ok=True)
    if path.suffix == ".zip":
        with zipfile.ZipFile(path, "w") as archive:
            archive.writestr(path.stem, content)
    else:
        path.write_bytes(gzip.compress(content, 1) if path.suffix == ".gz" else content)
    path.with_name(f"{path.name}.md5").write_text(hashlib.md5(path.read_bytes()).hexdigest())


def fetch_standard_set(shared: Path, work: Path) -> list[Fetched]:
    """Fetch into `work/pack`. Every download is first cut off halfway."""
    shutil.rmtree(work, ignore_errors=True)
    work.mkdir()
    catalogue = work / "catalogue.toml"
    catalogue.write_text(CATALOGUE)
    with Mirror(work / "mirror") as mirror:
        jobs = plan_fetch(without=WITHOUT, mirror=mirror.url, catalogue=catalogue)
        for file in (file for job in jobs for file in job.files):
            path = mirror.folder / file.url.removeprefix(mirror.url).strip("/")
            _publish(shared / "data", file.filename, path)
            mirror.faults[path.name].append("cut")
        return fetch(jobs, work / "pack")
