import os
from pathlib import Path

import pytest
from click.testing import CliRunner
from hypothesis import settings

import varsleuth
from varsleuth.cli.main import main

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=40, database=None)
settings.load_profile("seeded")


@pytest.fixture(scope="session", autouse=True)
def _no_user_pack(tmp_path_factory):
    os.environ["VARSLEUTH_DATA"] = str(tmp_path_factory.mktemp("user-pack"))


@pytest.fixture(scope="session")
def data(_no_user_pack):
    """The embedded data alone."""
    return varsleuth.open_data()


@pytest.fixture(scope="session")
def shared():
    """The folder of real data beside the checkout."""
    folder = Path(__file__).parents[2] / "shared" / "data"
    if not folder.is_dir():
        pytest.skip("needs the real data in ../shared")
    return folder


@pytest.fixture
def cli():
    """Run the command line, and return Click's result."""
    return lambda *args: CliRunner().invoke(main, list(map(str, args)), catch_exceptions=False)
