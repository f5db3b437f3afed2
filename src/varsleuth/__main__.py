"""The process of the `varsleuth` command, and of `python -m varsleuth`."""

import atexit
import gc
import os

_OBJECTS_BETWEEN_COLLECTIONS = 100_000


def run() -> None:
    """Run the command, with settings that only the owner of a process may choose."""
    # Idle BLAS threads sleep at once. By default they spin, on cores that Polars needs.
    os.environ.setdefault("OPENBLAS_THREAD_TIMEOUT", "4")
    # Nearly all objects are made by imports and never die, so searching them for cycles is waste.
    gc.set_threshold(_OBJECTS_BETWEEN_COLLECTIONS)
    atexit.register(gc.freeze)

    from varsleuth.cli.main import main

    main(prog_name="varsleuth")


if __name__ == "__main__":
    run()
