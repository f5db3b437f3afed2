"""Where cases run: in processes on this machine, or on a Dask cluster."""

import ipaddress
import os
import threading
import time
from collections.abc import Callable, Iterator
from concurrent.futures import BrokenExecutor, Executor, Future, ThreadPoolExecutor
from contextlib import contextmanager
from typing import Any, TypeVar
from urllib.parse import urlsplit

import loky

from varsleuth.errors import InputError, VarSleuthError

_THREAD_LIMITS = ("POLARS_MAX_THREADS", "OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS")
#: Workers keep freed memory for the next case, and skip the streaming engine, whose threads they
#: lack. Together these save about a third of an exome's time.
_TUNING = {
    "POLARS_ENGINE_AFFINITY": "in-memory",
    "POLARS_THP": "1",
    "_RJEM_MALLOC_CONF": "dirty_decay_ms:10000,narenas:1,oversize_threshold:0",
    "MALLOC_ARENA_MAX": "1",
    "MALLOC_MMAP_THRESHOLD_": str(2**25),
    "MALLOC_TRIM_THRESHOLD_": str(2**28),
}
_WATCH_SECONDS, _CONNECT_SECONDS = 0.2, 30
_TLS_SETTINGS = ("CA_FILE", "CLIENT__CERT")

_T = TypeVar("_T")


class LocalPool(ThreadPoolExecutor):
    """Each thread drives one process of its own, so a process that dies fails one task alone."""

    def __init__(self, processes: int) -> None:
        super().__init__(processes)
        threads = max(loky.cpu_count() // processes, 1)
        self._environment = _TUNING | dict.fromkeys(_THREAD_LIMITS, str(threads))
        self._own: dict[int, loky.ProcessPoolExecutor] = {}

    def submit(self, fn: Callable[..., _T], /, *args: Any, **kwargs: Any) -> Future[_T]:
        return super().submit(self._call, fn, *args, **kwargs)

    def _call(self, fn: Callable[..., _T], /, *args: Any, **kwargs: Any) -> _T:
        thread = threading.get_ident()
        if thread not in self._own:
            self._own[thread] = loky.ProcessPoolExecutor(
                1, initializer=_follow_parent, initargs=(os.getpid(),), env=self._environment
            )
        try:
            answer: _T = self._own[thread].submit(fn, *args, **kwargs).result()
        except BrokenExecutor as error:
            self._own.pop(thread).shutdown(wait=False)
            raise VarSleuthError(
                "The process that ran it died, perhaps for want of memory. Try fewer --jobs."
            ) from error
        return answer

    def shutdown(self, wait: bool = True, *, cancel_futures: bool = False) -> None:
        super().shutdown(wait=wait, cancel_futures=True)
        for process in self._own.values():
            process.shutdown(wait=wait)


def _follow_parent(parent: int) -> None:
    """End this process with its parent, even where that is killed outright."""

    def watch() -> None:
        while os.getppid() == parent:
            time.sleep(_WATCH_SECONDS)
        os._exit(1)

    threading.Thread(target=watch, daemon=True).start()


def local_pool(jobs: int | None, tasks: int) -> Executor:
    """Return `jobs` processes, or one a core, but no more than there are tasks."""
    return LocalPool(max(min(jobs or loky.cpu_count(), tasks), 1))


def uses_tls(address: str) -> bool:
    """Say whether a scheduler's address asks for TLS, and refuse one off loopback that does not."""
    try:
        parts = urlsplit(address if "://" in address else f"tcp://{address}")
        if parts.scheme not in ("tcp", "tls") or not parts.hostname or not parts.port:
            raise ValueError
    except ValueError:
        raise InputError(
            f"{address!r} is not a scheduler's address. Write tls://HOST:PORT, or "
            "tcp://127.0.0.1:PORT."
        ) from None
    if parts.scheme == "tcp" and not _is_loopback(parts.hostname):
        raise InputError(
            f"{parts.hostname} is not a loopback address, and patient data crosses a network only "
            f"under TLS. Start the scheduler with certificates, and give tls://{parts.netloc}."
        )
    return parts.scheme == "tls"


def _is_loopback(host: str) -> bool:
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host == "localhost"


@contextmanager
def cluster_pool(address: str) -> Iterator[Executor]:
    """Yield the workers of a Dask scheduler. Certificates come from Dask's own configuration."""
    encrypted = uses_tls(address)
    try:
        from distributed import Client, Security
    except ImportError:
        raise VarSleuthError("--scheduler needs Dask: pip install 'varsleuth[cluster]'.") from None
    security: Any = Security(require_encryption=encrypted)  # type: ignore[no-untyped-call]
    if encrypted and not (security.tls_ca_file and security.tls_client_cert):
        names = " and ".join(f"DASK_DISTRIBUTED__COMM__TLS__{name}" for name in _TLS_SETTINGS)
        raise InputError(f"TLS needs certificates. Set {names} to their files.")
    try:
        client = Client(address, security=security, timeout=_CONNECT_SECONDS, set_as_default=False)  # type: ignore[no-untyped-call]
    except OSError as error:
        raise VarSleuthError(
            f"No Dask scheduler answers at {address} ({error}). Check the address, and that the "
            "scheduler trusts your certificate."
        ) from error
    with client:
        yield client.get_executor(pure=False)  # type: ignore[no-untyped-call]
