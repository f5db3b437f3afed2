"""Where the gene stands in the example exomes that others have spiked.

python benchmarks/example_exomes.py ../shared PACK
"""

import argparse
from pathlib import Path

import varsleuth

#: Each file's gene, and a few terms typical of its disease.
EXOMES = {
    "corpas_miller": (
        "DHODH",
        "Micrognathia; Cleft palate; Eyelid coloboma; Malar flattening; Hand oligodactyly",
    ),
    "corpas_schinzel_giedion": (
        "SETBP1",
        "Midface retrusion; Hydronephrosis; Seizure; Hypertrichosis; Global developmental delay",
    ),
    "NA12878_dominant": (
        "KCNA2",
        "Epileptic encephalopathy; Ataxia; Intellectual disability; Myoclonus",
    ),
    "NA12878_recessive": (
        "SUCLA2",
        "Hypotonia; Methylmalonic aciduria; Lactic acidosis; Dystonia; "
        "Sensorineural hearing impairment",
    ),
    "NA12878_compound_heterozygous": (
        "HEXA",
        "Cherry red spot of the macula; Developmental regression; "
        "Exaggerated startle response; Seizure",
    ),
    "NA12878_xlinked": (
        "F8",
        "Joint hemorrhage; Prolonged partial thromboplastin time; Bruising susceptibility",
    ),
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("shared", type=Path)
    parser.add_argument("pack", type=Path)
    args = parser.parse_args()
    data = varsleuth.open_data(args.pack)
    for name, (gene, terms) in EXOMES.items():
        vcf = args.shared / f"data/exomes/{name}.grch37.vcf.gz"
        found = varsleuth.rank(vcf, terms, data=data).genes.filter(gene=gene).row(0, named=True)
        print(f"{name}: {gene} at {found['rank']}, probability {found['probability']:.2f}")


if __name__ == "__main__":
    main()
