import pytest

import varsleuth
from tests.builders import write_vcf
from tests.ranking.patients import FREQUENCY_HEADER


@pytest.fixture
def ranked(tmp_path, data):
    """Rank some records of one patient on GRCh38."""

    def run(records, hpo, samples=("patient",), meta=(), **options):
        vcf = write_vcf(tmp_path / "in.vcf", records, samples, meta=[FREQUENCY_HEADER, *meta])
        return varsleuth.rank(vcf, hpo, **{"data": data} | options)

    return run
