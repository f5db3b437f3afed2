"""The real server, as a process."""

import os
import subprocess
import sys
from contextlib import contextmanager


@contextmanager
def served(temporary, *options):
    """Yield the process and the address that it prints. Its temporary files go in `temporary`."""
    command = [sys.executable, "-m", "varsleuth", "serve", "--port", "0", *map(str, options)]
    environment = os.environ | {"TMPDIR": str(temporary)}
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True, env=environment) as process:
        try:
            yield process, process.stdout.readline().split()[-1]
        finally:
            process.terminate()
