"""Small synthetic input files."""

from varsleuth.genome import CONTIG_LENGTHS, CONTIG_NAMES


def record(chrom, pos, ref, alt, *cells, qual=50, filter="PASS", info=".", format=None, id="."):
    """One VCF line, such as `record("1", 100, "A", "G", "0/1:10,12", "0/0:20,0")`.

    Unless `format` is given, the cells' fields are the first ones of GT:AD:DP:GQ.
    """
    fields = [chrom, pos, id, ref, alt, qual, filter, info]
    if cells:
        count = max(cell.count(":") for cell in cells) + 1
        fields += [format or ":".join(["GT", "AD", "DP", "GQ"][:count]), *cells]
    return "\t".join(map(str, fields))


def vcf_text(records, samples=("patient",), build="GRCh38", meta=()):
    """A whole VCF. `build` gives it that build's contig lengths, and `meta` more header lines."""
    lengths = zip(CONTIG_NAMES, CONTIG_LENGTHS[build], strict=True) if build else ()
    columns = ["#CHROM", "POS", "ID", "REF", "ALT", "QUAL", "FILTER", "INFO"]
    lines = [
        "##fileformat=VCFv4.2",
        *(f"##contig=<ID={name},length={length}>" for name, length in lengths),
        '##FORMAT=<ID=GT,Number=1,Type=String,Description="Genotype">',
        *meta,
        "\t".join([*columns, *(["FORMAT", *samples] if samples else [])]),
        *records,
    ]
    return "\n".join(lines) + "\n"


def write_vcf(path, records, samples=("patient",), build="GRCh38", meta=()):
    """Write `vcf_text` to `path`, and return the path."""
    path.write_text(vcf_text(records, samples, build, meta))
    return path
