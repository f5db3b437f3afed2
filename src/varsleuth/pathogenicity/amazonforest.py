"""AmazonForest (Palheta et al. 2022): a probability from eight other predictors' letter calls.

Eight calls have few combinations, so the forest is stored as its answer to each of them.
"""

from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import polars as pl
from numpy.typing import NDArray

from varsleuth.errors import InputError
from varsleuth.files import StrPath

FOREST = Path(__file__).parents[1] / "weights" / "amazonforest.npy"


class Predictor(NamedTuple):
    """One of the eight: its name here, its column in the authors' table, and its letters."""

    name: str
    column: str
    letters: str


PREDICTORS = (
    Predictor("fathmm", "FATHMM", "TD"),
    Predictor("lrt", "LRT_pred", "NU"),
    Predictor("mutationassessor", "MutaAss", "NLMH"),
    Predictor("mutationtaster", "MutaTaster", "PNDA"),
    Predictor("provean", "PROVEAN", "ND"),
    Predictor("polyphen2_hdiv", "Pph2_HDIV", "BPD"),
    Predictor("polyphen2_hvar", "Pph2_HVAR", "BPD"),
    Predictor("sift", "SIFT", "TD"),
)
SHAPE = tuple(len(predictor.letters) for predictor in PREDICTORS)
CALL_COLUMNS = tuple(f"call_{predictor.name}" for predictor in PREDICTORS)

# The authors' table has no LRT call D. Its U is 61% of the rows and mostly pathogenic, which
# dbNSFP's rare "unknown" is not, so U holds both.
_SYNONYMS = {"lrt": {"D": "U"}}
_MISSING = ("", ".", "-", "NA", "NAN")


def score_calls(frame: Any, forest: StrPath | None = None) -> pl.Series:
    """Return AmazonForest's probability for each row, or null where a call is missing.

    `frame` is a Polars frame, or anything that makes one. Its columns are named as in the
    authors' training file (FATHMM, LRT_pred, MutaAss, MutaTaster, PROVEAN, Pph2_HDIV, Pph2_HVAR,
    SIFT) or as in dbNSFP. `forest` is a file from `varsleuth train amazonforest`.

    >>> names = [predictor.column for predictor in PREDICTORS]
    >>> score_calls(dict(zip(names, map(list, "DDHDDDDD")))).item() > 0.9
    True
    """
    answers = pl.Series("probability", _load(Path(forest or FOREST)).ravel())
    return answers.gather(call_patterns(pl.DataFrame(frame)))


def check_annotated(evidence: pl.DataFrame) -> None:
    """Stop unless the VCF or the pack gave a column of calls for each of the eight predictors."""
    if absent := [p.name for p in PREDICTORS if f"call_{p.name}" not in evidence]:
        raise InputError(
            f"AmazonForest needs the calls of {', '.join(absent)}. Annotate the VCF with dbNSFP's "
            "_pred fields, by SnpSift, VEP or ANNOVAR."
        )


def call_patterns(frame: pl.DataFrame) -> pl.Series:
    """Return each row's flat index into an array of `SHAPE`, or null where a call is missing."""
    pattern = pl.zeros(len(frame), pl.UInt32, eager=True)
    problems: list[str] = []
    for predictor in PREDICTORS:
        try:
            pattern = pattern * len(predictor.letters) + _levels(frame, predictor)
        except InputError as error:
            problems += error.problems
    if problems:
        raise InputError(*problems)
    return pattern


def _levels(frame: pl.DataFrame, predictor: Predictor) -> pl.Series:
    names = {predictor.column.lower(), f"{predictor.name}_pred", f"call_{predictor.name}"}
    column = next((name for name in frame.columns if name.strip().lower() in names), None)
    if column is None:
        raise InputError(f"There is no column {predictor.column}. Add that predictor's calls.")
    levels = {letter: level for level, letter in enumerate(predictor.letters)}
    levels |= {new: levels[old] for new, old in _SYNONYMS.get(predictor.name, {}).items()}
    calls = frame[column].cast(pl.String).str.strip_chars().str.to_uppercase()
    unknown = (~calls.is_in([*levels, *_MISSING])).arg_true()
    if len(unknown):
        raise InputError(
            f"{column} has the unknown call {frame[column][unknown[0]]!r} in row {unknown[0] + 1}. "
            f"Use one of {', '.join(sorted(levels))}."
        )
    return calls.replace_strict(levels, default=None, return_dtype=pl.UInt32)


def _load(path: Path) -> NDArray[np.float32]:
    problem = InputError(f"{path} is not a forest. Make one with `varsleuth train amazonforest`.")
    try:
        answers = np.load(path)
    except (ValueError, EOFError):
        raise problem from None
    if not isinstance(answers, np.ndarray) or answers.shape != SHAPE:
        raise problem
    return answers
