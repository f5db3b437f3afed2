"""Telling a bgzipped file that was cut short, which decompresses without an error."""

import os
from pathlib import Path

_FIELD = slice(12, 16), b"BC\x02\x00"
_END = bytes.fromhex("1f8b08040000000000ff0600424302001b0003000000000000000000")


def is_cut_short(path: Path) -> bool:
    """Whether a file is bgzipped and lacks its closing block."""
    place, field = _FIELD
    with path.open("rb") as file:
        if file.read(place.stop)[place] != field:
            return False
        file.seek(max(file.seek(0, os.SEEK_END) - len(_END), 0))
        return file.read() != _END
