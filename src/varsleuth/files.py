"""Writing files that are private to their owner and never seen half-written."""

import os
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import polars as pl

StrPath = str | os.PathLike[str]
_FORMULA = r"^\s*[=+@-]."


@contextmanager
def staged_folder(folder: Path) -> Iterator[Path]:
    """Yield an empty folder whose files move into `folder` if the block succeeds."""
    folder.mkdir(parents=True, exist_ok=True, mode=0o700)
    stage = Path(tempfile.mkdtemp(prefix=".", suffix=".wip", dir=folder))
    try:
        yield stage
        for path in sorted(stage.rglob("*")):
            target = folder / path.relative_to(stage)
            if path.is_dir():
                target.mkdir(mode=0o700, exist_ok=True)
            else:
                path.chmod(0o600)
                path.replace(target)
    finally:
        shutil.rmtree(stage)


@contextmanager
def staged_file(path: Path) -> Iterator[Path]:
    """Yield a path to write, which replaces `path` if the block succeeds."""
    with staged_folder(path.parent) as stage:
        yield stage / path.name


def inert(table: pl.DataFrame) -> pl.DataFrame:
    """Put an apostrophe before any text that a spreadsheet would run as a formula."""
    # Searching is several times quicker than replacing, and seldom finds anything.
    found = table.select(pl.col(pl.String).str.contains(_FORMULA).any())
    risky = [column.name for column in found if column.item()]
    return table.with_columns(pl.col(risky).str.replace(_FORMULA, "'${0}"))
