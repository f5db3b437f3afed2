import gzip
import re

import varsleuth


def test_the_pfeiffer_exome_gives_fgfr2_with_the_embedded_data(shared, data, tmp_path):
    text = gzip.decompress((shared / "exomes/corpas_pfeiffer.grch37.vcf.gz").read_bytes()).decode()
    cleared, spikes = re.subn(r"\t[^\t\n]*SPIKED;[^\t]*", "\t.", text)
    assert spikes == 1
    (vcf := tmp_path / "in.vcf").write_text(cleared)
    case = shared / "exomes/corpas_pfeiffer.phenopacket.yml"
    assert varsleuth.rank(vcf, case=case, data=data).genes["gene"][0] == "FGFR2"
