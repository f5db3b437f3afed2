"""Which fields of a VCF or table hold a population frequency or a predictor, and how to read them.

Names are compared in lower case and without punctuation, since every tool spells them its own way.
"""

import re

import polars as pl

#: Each predictor's field names, besides its own name and that name with `_score`.
_PREDICTORS: dict[str, tuple[str, ...]] = {
    "alphamissense": ("am_pathogenicity",),
    "bayesdel_noaf": (),
    "cadd": ("CADD_phred", "CADD_SNV_PHRED", "CADD_INDEL_PHRED"),
    "dann": (),
    "deogen2": (),
    "esm1b": (),
    "eve": (),
    "fathmm": (),
    "fathmm_mkl": ("fathmm-MKL_coding_score",),
    "gerp": ("GERP++_RS",),
    "gwava": ("GWAVA_region_score",),
    "lrt": (),
    "mpc": (),
    "mutationassessor": (),
    "mutationtaster": (),
    "mutpred2": (),
    "phylop": ("phyloP100way_vertebrate",),
    "polyphen2_hdiv": (),
    "polyphen2_hvar": ("PolyPhen", "polyphen_max"),
    "primateai": (),
    "provean": (),
    "revel": ("revel_max",),
    "sift": ("sift_max",),
    "spliceai": (
        "spliceai_ds_max",
        *(
            f"{tool}DS_{site}"
            for tool in ("", "SpliceAI_pred_")
            for site in ("AG", "AL", "DG", "DL")
        ),
    ),
    "vest4": (),
}
#: The columns in which a lower value is the more damaging.
LOWER_IS_WORSE = frozenset(
    f"score_{name}" for name in ("esm1b", "fathmm", "lrt", "provean", "sift")
)
#: Each tool's letters, from harmless to damaging. A stored call is its place here.
CALL_LETTERS = {
    "call_sift": "TD",
    "call_polyphen2_hdiv": "BPD",
    "call_polyphen2_hvar": "BPD",
    "call_lrt": "UND",
    "call_mutationtaster": "PNDA",
    "call_mutationassessor": "NLMH",
    "call_fathmm": "TD",
    "call_provean": "ND",
}
#: VEP's own SIFT and PolyPhen fields hold a word, a score, or both.
_VEP_CALLS = {"sift": "call_sift", "polyphen": "call_polyphen2_hvar"}
_VEP_WORDS = {
    "tolerated": "T",
    "deleterious": "D",
    "benign": "B",
    "possibly_damaging": "P",
    "probably_damaging": "D",
}

# Bottlenecked groups (Finnish, Ashkenazi, Amish) are left out, as gnomAD's own maximum does:
# founder mutations are common there.
_GROUP = r"(?:afr|amr|eas|nfe|sas|eur|asn|aa|ea|popmax|grpmax)"
_STUDY = (
    r"(?:gnomad|exac|1000g(?:p3|\d{4}[a-z]{3})?|1kgp?|tgp|esp(?:6500(?:si)?)?|topmed|uk10k|kaviar"
    r"|swegen)(?:v?\d+)?(?:exomes?|genomes?|joint|[eg])?(?:v?\d+)?"
)
_FREQUENCY = re.compile(
    rf"{_STUDY}(?:af|(?:af)?(?:all|adj|{_GROUP})(?:af)?)|af{_STUDY}"
    rf"|af(?:joint)?{_GROUP}(?:joint)?|{_GROUP}af|afjoint|popfreqmax"
)
_HOMOZYGOTES = re.compile(rf"(?:{_STUDY})?nhomalt|{_STUDY}(?:ac)?hom(?:alt|all)?|homozygotes")
NUMBER = r"-?(?:[0-9]+\.?[0-9]*|\.[0-9]+)(?:[eE][-+]?[0-9]+)?"
_ANNOVAR_SEMICOLON = r"\x3b"


def plain_name(field: str) -> str:
    """Return a field's name in the form in which names are compared."""
    return re.sub(r"^(?:dbnsfp|vep|csq)[\W_]|[^a-z0-9]", "", field.lower())


_COLUMNS = {
    plain_name(field): f"score_{name}"
    for name, fields in _PREDICTORS.items()
    for field in (name, f"{name}_score", *fields)
} | {plain_name(f"{column.removeprefix('call_')}_pred"): column for column in CALL_LETTERS}


def columns_of(field: str) -> list[str]:
    """Return the evidence columns that a field feeds. A bare `AF` feeds none."""
    name = plain_name(field)
    if _FREQUENCY.fullmatch(name):
        return ["frequency"]
    if _HOMOZYGOTES.fullmatch(name):
        return ["homozygotes"]
    return [table[name] for table in (_COLUMNS, _VEP_CALLS) if name in table]


def info_value(key: str, info: pl.Expr | None = None) -> pl.Expr:
    """Return the text of one key of the column `info`."""
    text = ";" + (pl.col("info") if info is None else info)
    return text.str.extract(f";{pl.escape_regex(key)}=([^;]*)")


def own_share(text: pl.Expr) -> pl.Expr:
    """Return an allele's share of a comma-separated value of its record."""
    values, count = text.str.split(","), pl.col("alt_count")
    own = values.list.get(pl.col("alt_index").cast(pl.Int64) - 1, null_on_oob=True)
    return pl.when(count == 1).then(text).when(values.list.len() == count).then(own)


def spliceai_scores(texts: pl.Series, alts: pl.Series) -> pl.Series:
    """Return each ALT's highest delta score from `ALLELE|SYMBOL|DS_AG|DS_AL|DS_DG|DS_DL|...`."""
    parts = pl.col("text").str.split("|")
    deltas = parts.list.slice(2, 4).cast(pl.List(pl.Float32), strict=False).list.max()
    return (
        pl.DataFrame({"text": texts.str.split(","), "alt": alts})
        .with_row_index()
        .explode("text", empty_as_null=True)
        .select("index", score_spliceai=pl.when(parts.list.first() == pl.col("alt")).then(deltas))
        .group_by("index", maintain_order=True)
        .max()["score_spliceai"]
    )


def read_value(column: str, text: pl.Expr) -> pl.Expr:
    """Return the most damaging, or the most frequent, of the values listed in `text`."""
    if column in CALL_LETTERS:
        return _read_call(CALL_LETTERS[column], text)
    listed = text.str.replace_all(_ANNOVAR_SEMICOLON, ";", literal=True).str.extract_all(NUMBER)
    numbers = listed.cast(pl.List(pl.Float32))
    return numbers.list.min() if column in LOWER_IS_WORSE else numbers.list.max()


def _read_call(letters: str, text: pl.Expr) -> pl.Expr:
    text = text.str.replace_many(_VEP_WORDS | {_ANNOVAR_SEMICOLON: ";"})
    made = [
        pl.when(text.str.contains(f"(?:^|[^A-Za-z]){letter}(?:[^A-Za-z]|$)")).then(place)
        for place, letter in enumerate(letters)
    ]
    return pl.max_horizontal(made).cast(pl.Float32)


def keeps_lowest(column: str) -> bool:
    """Whether the lowest of several values stands for an allele, rather than the highest."""
    return column in LOWER_IS_WORSE or column == "artefact"


def merged(column: str, values: list[pl.Expr]) -> pl.Expr:
    """Return the one of several values that stands for an allele."""
    pick = pl.min_horizontal if keeps_lowest(column) else pl.max_horizontal
    return pick(values).alias(column)
