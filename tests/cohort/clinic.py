"""A small cohort made of the demo patient."""

import json

from varsleuth.api.demo import TERMS, write_demo_vcf

HPO = ";".join(TERMS)
CAUSAL = "chr4\t1804392\t"
#: ann and bob are siblings. All but dan carry the causal allele.
SAMPLES = ("ann", "bob", "cat", "dan")
_RECORDS_KEPT = 12


def write_clinic(folder, data):
    """Write `demo.vcf`, `joint.vcf` and `families.ped`, and return the folder."""
    folder.mkdir()
    write_demo_vcf(folder / "demo.vcf", data)
    lines = (folder / "demo.vcf").read_text().splitlines()
    meta = [line for line in lines if line.startswith("##")]
    columns, *records = lines[len(meta) :]
    records = [r for n, r in enumerate(records) if n % _RECORDS_KEPT == 0 or r.startswith(CAUSAL)]
    (folder / "demo.vcf").write_text("\n".join([*meta, columns, *records, ""]))
    joint = [*meta, columns.replace("demo", "\t".join(SAMPLES))]
    for number, record in enumerate(records):
        site, call = record.rsplit("\t", 1)
        carried = (1, 1, 1, 0) if record.startswith(CAUSAL) else (number % n for n in (2, 3, 5, 7))
        joint.append("\t".join([site, *(call if yes else "0/0:40,0" for yes in carried)]))
    (folder / "joint.vcf").write_text("\n".join([*joint, ""]))
    (folder / "families.ped").write_text(
        "F1 ann pa ma 2 2\nF1 bob pa ma 1 2\nF2 cat 0 0 2 2\nF3 dan 0 0 1 2\n"
    )
    return folder


def write_manifest(folder, *rows, columns="id vcf hpo"):
    path = folder / "manifest.tsv"
    path.write_text("".join("\t".join(row) + "\n" for row in (columns.split(), *rows)))
    return path


def contents(folder):
    """What a result says, without the time at which it was made."""
    summary = json.loads((folder / "result.json").read_text())
    del summary["created"]
    names = ("variants.tsv", "genes.tsv", "quality.json")
    return summary, [(folder / name).read_text() for name in names]
