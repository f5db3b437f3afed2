"""A folder name for each case, whatever its id."""

import hashlib
import re
import unicodedata
from collections.abc import Iterable

_UNSAFE = re.compile(
    r'[\x00-\x1f\x7f/\\:*?"<>|]|^[.\-\s]|[.\s]$|^(con|prn|aux|nul|com\d|lpt\d)(\.|$)', re.IGNORECASE
)
_MOST_BYTES, _SLUG_LETTERS, _HASH_LETTERS = 200, 40, 10


def folder_names(ids: Iterable[str], reserved: Iterable[str]) -> dict[str, str]:
    """Keep an id that every file system takes and tells from the others. Respell any other."""
    taken = set(map(_folded, reserved))
    names = {}
    for case in ids:
        name = case
        while _UNSAFE.search(name) or len(name.encode()) > _MOST_BYTES or _folded(name) in taken:
            name = _respelled(name)
        taken.add(_folded(name))
        names[case] = name
    return names


def _folded(name: str) -> str:
    return unicodedata.normalize("NFKC", name).casefold()


def _respelled(name: str) -> str:
    slug = re.sub(r"\W+", "_", name).strip("_")[:_SLUG_LETTERS] or "case"
    return f"{slug}-{hashlib.sha256(name.encode()).hexdigest()[:_HASH_LETTERS]}"
