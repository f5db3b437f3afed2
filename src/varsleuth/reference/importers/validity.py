"""Importing gene curations: ClinGen's validity and dosage, Gene2Phenotype, Orphanet and Mondo."""

import re
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from xml.etree import ElementTree

import polars as pl

from varsleuth.errors import DataError
from varsleuth.genome import Build
from varsleuth.reference.fields import plain_name
from varsleuth.reference.genes import Genes
from varsleuth.reference.importers.tabular import line_batches
from varsleuth.reference.importers.text_table import TextTable, file_date
from varsleuth.reference.pack import EMBEDDED, Data, Manifest, write_source
from varsleuth.reference.validity import CURATIONS, DOSAGE, KIND

# In each table of words, the first pattern that matches counts.
_VALIDITIES = {
    "^(definitive|confirmed|both)": "definitive",
    "^(strong|probable)": "strong",
    "^moderate": "moderate",
    "^(limited|possible|candidate)": "limited",
    "^disputed": "disputed",
    "^refuted": "refuted",
    "^no known": "none",
    "^disease-causing germline": "causal",
    "susceptibility|^modifying|^role in": "susceptibility",
    "somatic|fusion|^biomarker": "other",
}
_MODES = {
    "^(xl|xlr|x-linked.*|hemizygous|monoallelic_x.*)$": "x_linked",
    "^(sd|biallelic,monoallelic)$": "semidominant",
    "^(ar$|biallelic)": "recessive",
    "^(ad$|monoallelic(_autosomal|_par|,|$))": "dominant",
    "^(mt|mitochondrial)$": "mitochondrial",
}
_MECHANISMS = {
    "^(undetermined )?non-loss": "altered_product",
    "loss of function|absent gene product|decreased gene product": "loss_of_function",
    "dominant negative": "dominant_negative",
    "gain of function|activating|increased gene": "gain_of_function",
    "altered gene product|all missense": "altered_product",
}
_DATE = re.compile(r"\d{4}-\d\d-\d\d")


def _word(column: str, words: Mapping[str, str]) -> pl.Expr:
    text = pl.col(column).str.strip_chars().str.to_lowercase()
    return pl.coalesce(pl.when(text.str.contains(p)).then(pl.lit(w)) for p, w in words.items())


def _read(path: Path, what: str, **columns: tuple[str, ...]) -> tuple[pl.DataFrame, str]:
    """Return a table and its date. Each column has plain names, and is optional if "" is one."""

    def header(cells: list[str]) -> list[str] | None:
        present = {"", *map(plain_name, cells)}
        return cells if all(present.intersection(names) for names in columns.values()) else None

    text = TextTable(path, header, f"the header of {what}")
    spelled = {plain_name(name): name for name in text.columns if name}
    found = {c: [spelled[n] for n in names if n in spelled][:1] for c, names in columns.items()}
    rows = text.read([name for names in found.values() for name in names])
    table = rows.select(**{c: pl.coalesce(*n, pl.lit(None, pl.String)) for c, n in found.items()})
    dated = _DATE.search("\n".join(text.comments))
    return table, dated[0] if dated else file_date(path)


def _write_curations(pack: Path, manifest: Manifest, rows: pl.DataFrame) -> None:
    """Store rows that name a gene by `hgnc` or `symbol`, and hold the provider's own words."""
    genes = Data(EMBEDDED, pack).view(Genes)
    by_id = genes.resolve_all("HGNC:" + rows["hgnc"].str.extract(r"(\d+)"))
    rows = rows.with_columns(pl.lit(None, pl.String).alias(c) for c in CURATIONS if c not in rows)
    curations = rows.with_columns(
        gene_id=by_id.fill_null(genes.resolve_all(rows["symbol"])),
        mode=_word("mode", _MODES),
        validity=_word("validity", _VALIDITIES),
        mechanism=_word("mechanism", _MECHANISMS),
        terms=pl.col("terms").fill_null("").str.extract_all(r"HP:\d{7}"),
    )
    curations = curations.select(list(CURATIONS)).drop_nulls("gene_id").unique(maintain_order=True)
    _write(pack, manifest, "curations", curations)


def _write(pack: Path, manifest: Manifest, name: str, table: pl.DataFrame) -> None:
    if table.is_empty():
        raise DataError(f"There is no row to import for '{manifest.name}'. Check the file.")
    with write_source(pack, manifest) as writer:
        writer.table(name, table)


def _read_all(
    paths: Sequence[Path], what: str, **columns: tuple[str, ...]
) -> tuple[pl.DataFrame, str]:
    tables, dates = zip(*(_read(path, what, **columns) for path in paths), strict=True)
    return pl.concat(tables), max(dates)


def import_clingen(paths: Sequence[Path], pack: Path, build: Build | None = None) -> None:
    """Install `clingen` from the table of gene-disease validity."""
    rows, version = _read_all(
        paths,
        "ClinGen's gene-disease validity table",
        symbol=("genesymbol",),
        hgnc=("geneidhgnc",),
        disease=("diseaseidmondo",),
        disease_name=("diseaselabel",),
        mode=("moi",),
        validity=("classification",),
    )
    _write_curations(pack, Manifest("clingen", KIND, version, "CC0; ClinGen"), rows)


def import_g2p(paths: Sequence[Path], pack: Path, build: Build | None = None) -> None:
    """Install `g2p` from any of its panels, in the layouts of 2021, 2023 or 2025."""
    rows, version = _read_all(
        paths,
        "a Gene2Phenotype panel",
        symbol=("genesymbol",),
        hgnc=("hgncid",),
        mim=("diseasemim",),
        mondo=("diseasemondo", "diseaseontology", ""),
        disease_name=("diseasename",),
        mode=("allelicrequirement",),
        validity=("confidence", "confidencecategory", "dddcategory"),
        stated=("molecularmechanism", "mutationconsequenceflag", ""),
        product=("mutationconsequence", "variantconsequence"),
        terms=("phenotypes",),
    )
    mim = "OMIM:" + pl.col("mim").str.extract(r"^(?:OMIM:)?(\d{6})\b")
    rows = rows.with_columns(
        disease=pl.coalesce(mim, pl.col("mondo").str.extract(r"(MONDO:\d+)")),
        mechanism=pl.when(_word("stated", _MECHANISMS).is_null())
        .then("product")
        .otherwise("stated"),
    )
    licence = "EMBL-EBI terms of use; Gene2Phenotype"
    _write_curations(pack, Manifest("g2p", KIND, version, licence), rows)


def import_orphanet(paths: Sequence[Path], pack: Path, build: Build | None = None) -> None:
    """Install `orphanet` from en_product6.xml, or from a table of its associations."""
    tables, dates = zip(*map(_read_orphanet, paths), strict=True)
    rows = pl.concat(tables, how="diagonal").with_columns(mechanism="validity")
    _write_curations(pack, Manifest("orphanet", KIND, max(dates), "CC BY 4.0; Orphanet"), rows)


def _read_orphanet(path: Path) -> tuple[pl.DataFrame, str]:
    text = "\n".join(line for lines in line_batches(path) for line in lines).lstrip()
    if not text.startswith("<"):
        return _read(
            path,
            "Orphanet's gene associations (en_product6.xml)",
            disease=("diseaseid",),
            symbol=("genesymbol",),
            hgnc=("hgncid",),
            validity=("associationtype",),
        )
    try:
        root = ElementTree.fromstring(text)
    except ElementTree.ParseError as error:
        raise DataError(f"{path} is truncated or damaged ({error}). Get it again.") from error
    schema = dict.fromkeys(("disease", "disease_name", "symbol", "hgnc", "validity"), pl.String)
    rows = pl.DataFrame(list(_associations(root)), schema, orient="row")
    return rows, root.get("date", file_date(path))[:10]


def _associations(root: ElementTree.Element) -> Iterator[tuple[str | None, ...]]:
    for disorder in root.iter("Disorder"):
        code = disorder.findtext("OrphaCode") or disorder.findtext("OrphaNumber")
        for link in disorder.iter("DisorderGeneAssociation"):
            yield (
                f"ORPHA:{code}",
                disorder.findtext("Name"),
                link.findtext("Gene/Symbol"),
                link.findtext("Gene//ExternalReference[Source='HGNC']/Reference"),
                link.findtext("DisorderGeneAssociationType/Name"),
            )


def import_dosage(paths: Sequence[Path], pack: Path, build: Build | None = None) -> None:
    """Install `dosage` from ClinGen's gene curation list, of either build."""
    rows, version = _read_all(
        paths,
        "ClinGen's gene curation list",
        gene_id=("geneid",),
        haploinsufficiency=("haploinsufficiencyscore",),
        triplosensitivity=("triplosensitivityscore",),
    )
    scores = rows.select(pl.col(c).cast(kind, strict=False) for c, kind in DOSAGE.items())
    scores = scores.drop_nulls("gene_id").unique("gene_id", keep="first").sort("gene_id")
    _write(pack, Manifest("dosage", "dosage", version, "CC0; ClinGen"), "dosage", scores)


def import_mondo(paths: Sequence[Path], pack: Path, build: Build | None = None) -> None:
    """Install `mondo`, the OMIM and ORPHA ids that equal each MONDO id, from mondo.sssom.tsv."""
    rows, version = _read_all(
        paths,
        "Mondo's mappings (mondo.sssom.tsv)",
        mondo=("subjectid",),
        predicate=("predicateid",),
        id=("objectid",),
    )
    same = rows.filter(
        pl.col("predicate") == "skos:exactMatch",
        pl.col("mondo").str.starts_with("MONDO:"),
        pl.col("id").str.contains("^(OMIM|Orphanet):"),
    ).select("mondo", pl.col("id").str.replace("Orphanet", "ORPHA"))
    licence = "CC BY 4.0; Mondo, Monarch Initiative"
    _write(pack, Manifest("mondo", "mondo", version, licence), "same", same)
