"""The web app's latency, eight uploads at once, and what the report costs.

python benchmarks/web.py SHARED PACK
"""

import argparse
import itertools
import json
import random
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from pathlib import Path

import httpx
import numpy as np
import polars as pl

import varsleuth
from varsleuth.genome import CONTIG_NAMES
from varsleuth.reference.clinvar import ClinVar
from varsleuth.reference.ontology import Ontology

#: Spiked exomes, with each one's gene and some of its disease's terms.
EXOMES = {
    "corpas_pfeiffer": ("FGFR2", "Brachydactyly; Craniosynostosis; Broad thumb; Broad hallux"),
    "corpas_miller": ("DHODH", "Micrognathia; Cleft palate; Eyelid coloboma; Cupped ear"),
    "corpas_schinzel_giedion": ("SETBP1", "Midface retrusion; Hydronephrosis; Seizure"),
    "NA12878_dominant": ("KCNA2", "Epileptic encephalopathy; Ataxia; Intellectual disability"),
    "NA12878_recessive": ("SUCLA2", "Methylmalonic aciduria; Dystonia; Lactic acidosis"),
    "NA12878_compound_heterozygous": ("HEXA", "Cherry red spot of the macula; Seizure; Blindness"),
    "NA12878_xlinked": ("F8", "Joint hemorrhage; Reduced factor VIII activity"),
}
REQUESTS, COLD_RUNS = 100, 5
COLD_REPORT = """
import sys, time, varsleuth
data = varsleuth.open_data(sys.argv[2])
result = varsleuth.rank(sys.argv[1], sys.argv[3:], data=data)
start = time.perf_counter()
from varsleuth.outputs.report.render import render_report
size = len(render_report(result, data).encode())
print([time.perf_counter() - start, size])
"""


def exome(shared, name):
    return shared / f"data/exomes/{name}.grch37.vcf.gz"


@contextmanager
def served(pack):
    command = [sys.executable, "-m", "varsleuth", "serve", "--port", "0", "--data", str(pack)]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as process:
        try:
            address, token = process.stdout.readline().split()[-1].split("?token=")
            headers = {"Authorization": f"Bearer {token}"}
            with httpx.Client(base_url=address, headers=headers, timeout=300, trust_env=False) as c:
                c.get("/").raise_for_status()
                yield c
        finally:
            process.terminate()


def latency(name, request, arguments):
    """Print the times of all requests, the first included. `request` returns a response."""
    times, refused = [], 0
    for argument in arguments:
        start = time.perf_counter()
        refused += not request(argument).is_success
        times.append(1000 * (time.perf_counter() - start))
    median, high, worst = np.percentile(times, [50, 95, 100])
    counts = f"{len(times)} requests, {refused} refused"
    print(f"{name}: median {median:.0f} ms, p95 {high:.0f}, worst {worst:.0f} ({counts})")


def upload(client, name, content):
    return "/api/cases/" + client.post("/api/cases", files={"vcf": (name, content)}).json()["id"]


def term_search(client, labels):
    def search(text):
        return client.get("/api/terms", params={"q": text})

    typed = [label[: random.randint(2, 20)] for label in random.sample(labels, REQUESTS)]
    latency("Term search", search, typed)
    latency("Term search, misspelt", search, [f"{text[:3]}q{text[4:]}" for text in typed])


def reranking(client, shared, labels):
    """Time the two requests that the page makes when a term changes. Return the last ranking."""
    case = upload(client, "exome.vcf.gz", exome(shared, "NA12878_freebayes").read_bytes())
    client.put(f"{case}/ranking", json={"hpo": ["Seizure"]}).raise_for_status()

    def rerank(terms):
        client.put(f"{case}/ranking", json={"hpo": terms}).raise_for_status()
        return client.get(f"{case}/findings")

    phenotypes = [random.sample(labels, random.randint(3, 12)) for _ in range(REQUESTS // 2)]
    latency("Re-ranking an exome, with its report", rerank, phenotypes)
    return client.get(f"{case}/files/variants.tsv").content


def look_ups(client, variants_tsv, data):
    def look_up(text):
        return client.get("/api/variant", params={"q": text, "build": "GRCh37"})

    rows = pl.read_csv(variants_tsv, separator="\t", infer_schema=False)
    rows = rows.filter(pl.col("hgvs_c").str.contains(r"^c\.\d+[ACGT]>[ACGT]$"))
    rows = rows.sample(2 * REQUESTS, seed=0).to_dicts()
    for name, form in (
        ("position", "{chrom}:{pos} {ref}>{alt}"),
        ("HGVS", "{transcript}:{hgvs_c}"),
    ):
        texts = (form.format_map(row) for row in (rows.pop() for _ in range(REQUESTS)))
        latency(f"Variant by {name}", look_up, texts)
    if data.find("clinvar", "GRCh37"):
        rsids = data.view(ClinVar, "GRCh37").table(["rsids"])["rsids"].list.first().drop_nulls()
        texts = [f"rs{number}" for number in rsids.sample(REQUESTS, with_replacement=True, seed=0)]
        latency("Variant by rsID", look_up, texts)
        filters = [{"chrom": name, "disease": "a", "build": "GRCh37"} for name in CONTIG_NAMES]
        latency("ClinVar, filtered", lambda given: client.get("/clinvar", params=given), filters)


def eight_uploads(client, shared):
    jobs = [(name, exome(shared, name).read_bytes(), *rest) for name, rest in EXOMES.items()]
    jobs.insert(3, ("broken", jobs[0][1][:300_000], None, "Seizure"))

    def run(job):
        name, content, gene, terms = job
        case = upload(client, f"{name}.vcf.gz", content)
        answer = client.put(f"{case}/ranking", json={"hpo": terms.split("; ")}).json()
        first = answer["genes"][0]["gene"] if "genes" in answer else answer["detail"]
        return f"  {name}: {first}" + (f" (expected {gene})" if gene else "")

    def while_running(futures):
        for path in itertools.cycle(["/", "/api/terms?q=seiz", "/models"]):
            if all(future.done() for future in futures):
                return
            yield path
            time.sleep(0.05)

    start = time.perf_counter()
    with ThreadPoolExecutor(len(jobs)) as pool:
        futures = [pool.submit(run, job) for job in jobs]
        latency("Pages during eight uploads", client.get, while_running(futures))
    print(f"Eight uploads: {time.perf_counter() - start:.1f} s")
    print(*(future.result() for future in futures), sep="\n")


def cold_report(shared, pack):
    name, (_, terms) = next(iter(EXOMES.items()))
    command = [sys.executable, "-c", COLD_REPORT, exome(shared, name), pack, *terms.split("; ")]
    runs = [json.loads(subprocess.check_output(command)) for _ in range(COLD_RUNS)]
    seconds, size = np.median(runs, axis=0)
    print(f"The report in a new process, imports included: {seconds:.3f} s, {size / 1000:.0f} kB")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("shared", type=Path)
    parser.add_argument("pack", type=Path)
    args = parser.parse_args()
    random.seed(0)
    data = varsleuth.open_data(args.pack)
    terms = data.view(Ontology).terms.filter("phenotype")
    cold_report(args.shared, args.pack)
    with served(args.pack) as client:
        term_search(client, terms["label"].to_list())
        look_ups(client, reranking(client, args.shared, terms["id"].to_list()), data)
        eight_uploads(client, args.shared)


if __name__ == "__main__":
    main()
