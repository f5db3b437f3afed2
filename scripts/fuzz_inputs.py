"""Feed mutated files to each reader, and keep those that crash it or take too long.

    python scripts/fuzz_inputs.py FINDINGS_FOLDER [--seconds 20] [--seed 0] [--readers vcf ...]

A reader passes if it returns or raises a VarSleuthError. Exits with 1 if any did not.
"""

import argparse
import bz2
import gzip
import json
import lzma
import random
import re
import sys
import time
from pathlib import Path

import numpy as np
import polars as pl
import pysam

import varsleuth
from varsleuth.errors import VarSleuthError
from varsleuth.inputs.case import read_case
from varsleuth.inputs.panels import read_panel, read_regions
from varsleuth.inputs.pedigree import read_pedigree
from varsleuth.inputs.vcf.reader import Vcf

SLOW_CPU_SECONDS = 3
TOKENS = [
    *(bytes([byte]) for byte in b"\t\n\r ,;:|/.-=*#\"'<>[]{}&!019ANX\0\xff"),
    *(b"", b"9" * 25, b"-1", b"2147483647", b"1e99", b"nan", b"inf", b"null", b"\xef\xbb\xbf"),
    *(b"<NON_REF>", b"<DEL>", b"END=", b"GT", b"AD", b"./.", b"HP:", b"[]", b"{}", b"\\ud800"),
    *("\u00b2".encode(), "\u0663".encode(), b"A" * 70_000, b"0/" * 300, b" " * 70_000),
]
VCF = """\
##fileformat=VCFv4.2
##contig=<ID=1,length=248956422>
##contig=<ID=chrM,length=16571>
##INFO=<ID=END,Number=1,Type=Integer,Description="End, or \\"stop\\"">
##FORMAT=<ID=GT,Number=1,Type=String,Description="Genotype">
##FORMAT=<ID=AD,Number=R,Type=Integer,Description="Depths">
#CHROM POS ID REF ALT QUAL FILTER INFO FORMAT a b
1 100 . A G,* 50 PASS . GT:AD 1/2:0,4,5 0|1:3,3,0
1 201 . CAT C,<NON_REF> . . . GT:AD 1/1:0,9,0 ./.
1 300 . A <*> . . END=400 GT 0/0 0
chrM 8 . A T 3 . . GT 1 1
"""
RARER_RECORDS = """\
1 100 . AT GT 9 low . GT:DP:RO:AO:GQ:FT:PS 0|1:9:4:5:30:PASS:7 1|0:9:4:5:30:x:7
1 500 . N <DEL>,<DUP> 9 . SVLEN=-50,70;END=550 GT:CN:PR:SR ./.:1:3,1,0:2,2,0 0/2:3
1 601 . G G[X:77[ 9 . SVTYPE=BND GT:DR:DV:RR:RV 0/1:1:2:3:4 0/0
X 702 . G A,T 9 . . GT:LAA:LAD:PGT:PID:AF:NV:NR 0/1:1:3,4:0|1:7_A_G:0.5,0:1,2:3,4 0/0
"""
PACKET = {
    "subject": {
        "id": "a",
        "sex": "MALE",
        "timeAtLastEncounter": {"age": {"iso8601duration": "P1Y"}},
    },
    "phenotypicFeatures": [{"type": {"id": "HP:0001250", "label": "Seizure"}, "excluded": False}],
}
PERSONS = [{"individualId": "a", "paternalId": "b", "sex": "MALE", "affectedStatus": "AFFECTED"}]
FAMILY = json.dumps({"id": "F", "proband": PACKET, "pedigree": {"persons": PERSONS}})
CASES = [
    FAMILY,
    '[{"sex": "F", "features": [{"id": "HP:0001250", "observed": "yes"}]}]',
    "subject: &s {id: a}\nphenotypicFeatures:\n  - type:\n      id: HP:0001250\n    other: *s\n",
    "My terms\nHP:0001250 (Seizure); Intellectual disability, severe\nhp_0000252\n",
    'hpo,label,observed\nHP:0001250,Seizure,yes\n,"Ataxia",no\n',
]
PEDIGREES = [FAMILY, "F a b c 1 2\nF b 0 0 1 1\n", "id,father,mother,sex,status\na,b,,M,affected\n"]
PANELS = ["My panel\nSCN1A, kcnq2\nHGNC:7133\n", "gene\thgnc\nSCN1A\t10585\n\t6296\n"]
REGIONS = [
    "track name=a\nchr1\t1\t50\tx\nX\t0\t5\n",
    "chr;start;end\n1;2;3\n",
    "chr1:1,000-2,000\n",
]


def read_vcf(path: Path) -> None:
    vcf = Vcf(path)
    _ = vcf.header.info, vcf.header.formats
    samples = vcf.header.samples
    calls = vcf.read(samples, lambda contig, start, end: start % np.int32(2) == 0)
    assert calls.counts["alleles"] == len(calls.alleles) + len(calls.set_aside)
    assert set(calls.genotypes["allele_id"]) <= set(calls.alleles["allele_id"])
    assert not any(calls.alleles.select("key", "pos", "end", "ref", "alt").null_count().row(0))
    if samples:
        vcf.reference_calls(samples, pl.DataFrame({"contig": [1, 1], "pos": [100, 350]}))


def as_bcf(text: bytes, folder: Path) -> bytes:
    """Return a VCF as uncompressed BCF, so that mutations reach its records."""
    (folder / "input").write_bytes(text)
    source = pysam.VariantFile(folder / "input")
    with source, pysam.VariantFile(folder / "input.bcf", "wb", header=source.header) as target:
        for record in source:
            target.write(record)
    content = gzip.decompress((folder / "input.bcf").read_bytes())
    (folder / "input.bcf").unlink()
    return content


def readers(folder: Path) -> dict:
    """Return each reader with the files that its inputs are mutated from."""
    data = varsleuth.open_data()
    header, _, records = VCF.partition("#CHROM")
    plain = (header + f"#CHROM{records}".replace(" ", "\t")).encode()
    vcf = plain + RARER_RECORDS.replace(" ", "\t").encode()

    def encoded(texts):
        return [text.encode() for text in texts]

    return {
        "vcf": (read_vcf, [vcf]),
        "compressed": (read_vcf, [codec.compress(vcf) for codec in (gzip, bz2, lzma)]),
        "bcf": (read_vcf, [as_bcf(plain, folder)]),
        "case": (lambda path: read_case(data, case=path), encoded(CASES)),
        "pedigree": (read_pedigree, encoded(PEDIGREES)),
        "panel": (lambda path: read_panel(path, data), encoded(PANELS)),
        "regions": (read_regions, encoded(REGIONS)),
    }


def mutate(content: bytes, rng: random.Random) -> bytes:
    """Replace, add, swap or drop a few words and separators, or cut the file short."""
    pieces = re.findall(rb"[A-Za-z0-9_]+|.", content, re.DOTALL)
    for _ in range(rng.randint(1, 3)):
        at = rng.randrange(len(pieces))
        new = rng.choice(rng.choice([TOKENS, TOKENS, pieces]))
        pieces[at : at + rng.choice([0, 1, 1, 1, 3])] = [new]
    content = b"".join(pieces)
    return content[: rng.randint(0, len(content))] if rng.random() < 0.05 else content


def fuzz(name: str, read, seeds: list[bytes], folder: Path, seconds: float, seed: int) -> int:
    """Run one reader for `seconds` of CPU, and return how many kinds of failure it showed."""
    rng, path, failures = random.Random(seed), folder / "input", set()
    runs = accepted = 0
    stop = time.process_time() + seconds
    while (start := time.process_time()) < stop:
        path.write_bytes(mutate(rng.choice(seeds), rng))
        failure, runs = None, runs + 1
        try:
            read(path)
            accepted += 1
        except VarSleuthError:
            pass
        except (Exception, pl.exceptions.PanicException) as error:
            failure = repr(error)[:70]
        if time.process_time() - start > SLOW_CPU_SECONDS:
            failure = "slow"
        if failure and failure not in failures:
            failures.add(failure)
            print(f"  {path.replace(folder / f'{name}-{seed}-{runs}')}: {failure}")
    path.unlink(missing_ok=True)
    print(f"{name}: {runs:,} inputs, {accepted:,} read, {len(failures)} kinds of failure")
    return len(failures)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--seconds", type=float, default=20)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--readers", nargs="*")
    options = parser.parse_args()
    options.folder.mkdir(parents=True, exist_ok=True)
    found = [
        fuzz(name, *reader, options.folder, options.seconds, options.seed)
        for name, reader in readers(options.folder).items()
        if not options.readers or name in options.readers
    ]
    sys.exit(any(found))
