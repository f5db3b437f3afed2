"""The header of a VCF."""

import io
import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property, lru_cache
from pathlib import Path
from typing import NamedTuple

from varsleuth.errors import InputError
from varsleuth.genome import MT, contig_code
from varsleuth.inputs.limits import MAX_HEADER_BYTES, MAX_SAMPLES, MIB
from varsleuth.inputs.text import quoted
from varsleuth.inputs.vcf.tidy import split_cells

FIXED_COLUMNS = ("CHROM", "POS", "ID", "REF", "ALT", "QUAL", "FILTER", "INFO", "FORMAT")
SITE_COLUMNS = FIXED_COLUMNS[:-1]

#: The length of hg19's chrM (NC_001807). The rCRS has 16,569 bases.
_HG19_MITOCHONDRION = 16571
_MAX_TITLE_LINES = 10
_COLUMN_LINE = re.compile(r'"?#? ?CHROM"? *([\t,; ])', re.IGNORECASE)
_ATTRIBUTE = re.compile(r'[<,]\s*(\w+)=(?:"((?:[^"\\]|\\.)*+)"|([^,>]*))')


class Field(NamedTuple):
    """The declaration of an INFO or FORMAT field."""

    number: str
    type: str
    description: str


@dataclass(frozen=True)
class Header:
    """`lines` are the `##` lines. `line_count` counts every line above the first record."""

    lines: tuple[str, ...] = ()
    columns: tuple[str, ...] = SITE_COLUMNS
    separator: str = "\t"
    line_count: int = 0

    @property
    def samples(self) -> tuple[str, ...]:
        """The names of the samples, in the file's order."""
        return self.columns[len(FIXED_COLUMNS) :]

    @cached_property
    def contig_lengths(self) -> dict[str, int]:
        """The declared length of each contig, by its name as spelled."""
        return {
            contig["ID"]: int(contig["length"])
            for contig in self._declared("contig")
            if re.fullmatch(r"[0-9]{1,12}", contig.get("length", ""))
        }

    @cached_property
    def info(self) -> dict[str, Field]:
        """The declared INFO fields."""
        return self._fields("INFO")

    @cached_property
    def formats(self) -> dict[str, Field]:
        """The declared FORMAT fields."""
        return self._fields("FORMAT")

    @cached_property
    def other_mitochondria(self) -> tuple[str, ...]:
        """The contigs that are hg19's chrM, whose positions are not those of the rCRS."""
        return tuple(
            name
            for name, length in self.contig_lengths.items()
            if length == _HG19_MITOCHONDRION and contig_code(name) == MT
        )

    def _fields(self, kind: str) -> dict[str, Field]:
        return {
            f["ID"]: Field(f.get("Number", "."), f.get("Type", "String"), f.get("Description", ""))
            for f in self._declared(kind)
        }

    def _declared(self, kind: str) -> list[dict[str, str]]:
        start = f"##{kind}=<"
        return _declarations(tuple(line for line in self.lines if line.startswith(start)))


@lru_cache(maxsize=16)
def _declarations(lines: tuple[str, ...]) -> list[dict[str, str]]:
    """Kept, because a cohort's files declare the same thousands of contigs."""
    found = ({key: text or word for key, text, word in _ATTRIBUTE.findall(x)} for x in lines)
    return [attributes for attributes in found if "ID" in attributes]


def read_header(path: Path, chunks: Iterator[bytes]) -> tuple[Header, bytes]:
    """Take the header from a file's chunks. Returns it and the rest of its last chunk."""
    lines: list[str] = []
    count = size = titles = 0
    for chunk in chunks:
        rest = io.BytesIO(chunk)
        for raw in rest:
            count += 1
            line = raw.decode(errors="replace").lstrip("\ufeff").strip()
            if start := _COLUMN_LINE.match(line):
                separator = "\t" if "\t" in line else start[1]
                meta = tuple(_meta_line(text, separator) for text in lines)
                return Header(meta, _columns(path, line, separator), separator, count), rest.read()
            if line.lstrip('"').startswith("##"):
                lines.append(line)
            elif not line.startswith("#") and (titles := titles + 1) > _MAX_TITLE_LINES + len(
                lines
            ):
                raise _no_header(path)
        if (size := size + len(chunk)) > MAX_HEADER_BYTES:
            raise InputError(
                f"The header of {path} is over {MAX_HEADER_BYTES // MIB} MiB, which is the limit. "
                "Check that it is a VCF."
            )
    raise _no_header(path)


def _no_header(path: Path) -> InputError:
    return InputError(
        f"{path} has no #CHROM line above its records: it is empty, truncated or not a VCF. "
        "Give a VCF with its header."
    )


def _meta_line(line: str, separator: str) -> str:
    """Strip the padding and quotes that a spreadsheet adds."""
    if separator in ",;" or line.startswith('"'):
        return separator.join(split_cells(line, separator)).rstrip(separator)
    return line


def _columns(path: Path, line: str, separator: str) -> tuple[str, ...]:
    if line.count(separator) >= MAX_SAMPLES + len(FIXED_COLUMNS):
        raise InputError(
            f"{path} has over {MAX_SAMPLES:,} samples, which is the limit. "
            "Cut it with `bcftools view -s`."
        )
    names = split_cells(line.rstrip(separator), separator)
    fixed = tuple(name.lstrip("# ").upper() for name in names[: len(FIXED_COLUMNS)])
    if fixed not in (FIXED_COLUMNS, SITE_COLUMNS):
        raise InputError(
            f"The #CHROM line of {path} must start with the columns {' '.join(SITE_COLUMNS)}, "
            f"then FORMAT and the samples. It reads {quoted(line)}."
        )
    samples = names[len(FIXED_COLUMNS) :]
    for name, count in Counter(samples).items():
        if count > 1 or not name:
            fault = f"names the sample {quoted(name)} twice" if name else "has an unnamed sample"
            raise InputError(f"{path} {fault}. Rename the columns with `bcftools reheader -s`.")
    return (*fixed, *samples)
