import os

import pytest

import varsleuth
from tests.cohort.clinic import HPO, contents, write_manifest
from varsleuth.cohort.pools import cluster_pool, local_pool, uses_tls
from varsleuth.errors import InputError, VarSleuthError


def test_a_process_that_dies_fails_its_own_task_alone():
    with local_pool(1, 2) as pool:
        fatal, next_one = pool.submit(os._exit, 1), pool.submit(abs, -2)
        assert next_one.result() == 2
        with pytest.raises(VarSleuthError, match="died"):
            fatal.result()


def test_processes_and_a_cluster_give_equal_results(clinic, data):
    distributed = pytest.importorskip("distributed")
    manifest = write_manifest(clinic, ("cat", "joint.vcf", HPO), ("dan", "joint.vcf", HPO))
    varsleuth.rank_cohort(manifest, clinic / "local", jobs=1, data=data)
    with distributed.LocalCluster(
        n_workers=1,
        processes=False,
        protocol="tcp",
        host="127.0.0.1",
        dashboard_address="127.0.0.1:0",
    ) as cluster:
        address = cluster.scheduler_address
        varsleuth.rank_cohort(manifest, clinic / "dask", scheduler=address, data=data)
    for name in ("cat", "dan"):
        assert contents(clinic / "local" / name) == contents(clinic / "dask" / name)


@pytest.mark.parametrize("address", ["127.0.0.1:8786", "tcp://localhost:1", "tcp://[::1]:8786"])
def test_loopback_needs_no_tls(address):
    assert not uses_tls(address)


@pytest.mark.parametrize("host", ["node.invalid", "tcp://192.0.2.1", "127.0.0.1.invalid"])
def test_any_other_address_needs_tls(host):
    with pytest.raises(InputError, match="only under TLS"):
        uses_tls(f"{host}:8786")
    assert uses_tls(f"tls://{host.removeprefix('tcp://')}:8786")


@pytest.mark.parametrize("address", ["node.invalid", "ws://localhost:1", "tcp://:1", "localhost:x"])
def test_what_is_no_address_is_refused(address):
    with pytest.raises(InputError, match="not a scheduler's address"):
        uses_tls(address)


def test_tls_without_certificates_names_the_settings():
    distributed = pytest.importorskip("distributed")
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(distributed, "Client", None)
        with pytest.raises(InputError, match="TLS__CA_FILE"), cluster_pool("tls://127.0.0.1:1"):
            pass
