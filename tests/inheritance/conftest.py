import pytest

from tests.inheritance.kin import candidates_of, read


@pytest.fixture
def find(tmp_path):
    """The candidates of a family, given VCF records."""
    return lambda family, *records, gene_id=1: candidates_of(
        read(tmp_path, records, family), family, gene_id
    )
