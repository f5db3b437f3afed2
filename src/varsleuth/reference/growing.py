"""Writing an array that is too large to hold, and whose length is not known ahead."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO

import numpy as np
from numpy.typing import DTypeLike


@contextmanager
def growing_array(path: Path, kind: DTypeLike) -> Iterator[BinaryIO]:
    """Yield an `.npy` file to append values to. NumPy pads its header so that any length fits."""
    dtype = np.dtype(kind)
    header = {"descr": dtype.str, "fortran_order": False, "shape": (0,)}
    with path.open("wb") as file:
        np.lib.format.write_array_header_1_0(file, header)
        start = file.tell()
        yield file
        length = (file.tell() - start) // dtype.itemsize
        file.seek(0)
        np.lib.format.write_array_header_1_0(file, header | {"shape": (length,)})
