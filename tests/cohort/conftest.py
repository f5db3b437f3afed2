from concurrent.futures import ThreadPoolExecutor

import pytest

from tests.cohort.clinic import write_clinic
from varsleuth.api import cohort


@pytest.fixture
def clinic(tmp_path, data):
    """A folder with the files of `write_clinic`."""
    return write_clinic(tmp_path / "clinic", data)


@pytest.fixture
def in_process(monkeypatch):
    """Run cases in this process, which is quicker and lets a test watch them."""
    monkeypatch.setattr(cohort, "local_pool", lambda jobs, tasks: ThreadPoolExecutor(1))
