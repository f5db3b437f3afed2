"""Reading a VCF or BCF file in bounded memory."""

from collections import deque
from collections.abc import Generator, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import closing, contextmanager
from itertools import chain
from pathlib import Path

import polars as pl

from varsleuth.errors import InputError
from varsleuth.files import StrPath
from varsleuth.inputs.limits import MAX_EXPANSION, MIB
from varsleuth.inputs.vcf.alleles import ALLELE_CELLS, parse_alleles, screened_out
from varsleuth.inputs.vcf.calls import join_calls, keep_carried, merge_duplicates
from varsleuth.inputs.vcf.genotypes import parse_genotypes
from varsleuth.inputs.vcf.header import FIXED_COLUMNS, read_header
from varsleuth.inputs.vcf.records import read_records
from varsleuth.inputs.vcf.samples import choose_sample, missing_genotypes, sample_places
from varsleuth.inputs.vcf.scan import Scan, scan
from varsleuth.inputs.vcf.schema import BrokenLineError, Calls, Screen
from varsleuth.inputs.vcf.stream import check_complete, read_chunks

#: A batch closes at this much text to parse, or this many records.
BATCH_BYTES, BATCH_RECORDS = 32 * MIB, 1_000_000
_SCANNING_THREADS = 2


class Vcf:
    """A VCF or BCF file, plain or compressed. Only its header is read until asked."""

    def __init__(self, path: StrPath) -> None:
        self.path = Path(path)
        check_complete(self.path)
        with closing(read_chunks(self.path)) as chunks:
            self.header, _ = read_header(self.path, chunks)

    def sample(self, name: str | None = None) -> str:
        """Return the sample called `name`, or the only one; else stop and list the samples."""
        return choose_sample(self.path, self.header, name)

    def peek(self, count: int) -> pl.DataFrame:
        """Return `contig`, `pos`, `ref` and `alt` of the first `count` small alleles."""
        found: list[pl.DataFrame] = []
        with self._naming_lines(), closing(self._scans(None, ahead=0)) as scans:
            for part in scans:
                alleles = self._parse([part], (), 0)[0].alleles.filter(kind="small")
                found.append(alleles.select("contig", "pos", "ref", "alt"))
                if sum(map(len, found)) >= count:
                    break
        return pl.concat(found).head(count)

    def read(self, samples: Sequence[str] = (), screen: Screen | None = None) -> Calls:
        """Read the alleles that any of `samples` carries, or every allele if there are none.

        `screen` says which records to parse. Symbolic alleles and breakends always are.
        """
        calls = join_calls(list(self.batches(samples, screen)))
        return merge_duplicates(calls) if samples else calls

    def batches(self, samples: Sequence[str] = (), screen: Screen | None = None) -> Iterator[Calls]:
        """Yield what `read` returns a part at a time, but with duplicate records left apart."""
        sample_places(self.path, self.header, samples)
        next_id, called, uncalled = 0, False, False
        with self._naming_lines():
            for scans in _batched(self._scans(screen, ahead=_SCANNING_THREADS + 1)):
                calls, parsed = self._parse(scans, samples, next_id)
                next_id += parsed
                reasons = calls.set_aside["reason"]
                called = called or len(calls.alleles) > 0 or (reasons == "not_carried").any()
                uncalled = uncalled or (reasons == "no_call").any()
                yield calls
        if uncalled and not called:
            raise missing_genotypes(self.path, samples)

    def _parse(self, scans: list[Scan], samples: Sequence[str], first_id: int) -> tuple[Calls, int]:
        places = sample_places(self.path, self.header, samples)
        cells = {place: f"sample {name}" for name, place in places.items()}
        if cells:
            cells[FIXED_COLUMNS.index("FORMAT")] = "format"
        records = read_records(
            [part.wanted for part in scans],
            [part.wanted_text for part in scans],
            len(self.header.columns),
            ALLELE_CELLS | cells,
        )
        parsed = parse_alleles(records, self.header).with_row_index("allele_id", first_id)
        genotypes = None
        if samples:
            columns = [records[f"sample {name}"].alias(name) for name in places]
            usable = parsed.filter(pl.col("reason").is_null())
            genotypes = parse_genotypes(usable, records["format"], columns)
        alleles, genotypes, dropped = keep_carried(parsed, genotypes)
        set_aside = pl.concat([screened_out(scans), dropped])
        record_count = sum(part.record_count for part in scans)
        variant_count = sum(len(p.wanted) + len(p.snvs) + len(p.others) for p in scans)
        counts = {
            "records": record_count,
            "reference_rows": record_count - variant_count,
            "alleles": len(alleles) + len(set_aside),
        }
        return Calls(alleles, genotypes, set_aside, counts), len(parsed)

    def _scans(self, screen: Screen | None, ahead: int) -> Generator[Scan]:
        """Scan chunks in other threads while this one decompresses, and number their lines."""
        pending: deque[Future[Scan]] = deque()
        first_line = self.header.line_count + 1

        def next_scan() -> Scan:
            nonlocal first_line
            try:
                part = pending.popleft().result()
            except BrokenLineError as error:
                raise BrokenLineError(first_line + error.line, error.problem) from None
            for sites in (part.wanted, part.others):
                sites.line += first_line
            first_line += part.line_count
            return part

        with ThreadPoolExecutor(_SCANNING_THREADS) as pool:
            for chunk in self._record_chunks():
                pending.append(pool.submit(scan, chunk, self.header, screen))
                if len(pending) > ahead:
                    yield next_scan()
            while pending:
                yield next_scan()

    def _record_chunks(self) -> Iterator[bytes]:
        with closing(read_chunks(self.path, MAX_EXPANSION + len(self.header.samples))) as chunks:
            _, rest = read_header(self.path, chunks)
            for chunk in chain([rest], chunks):
                yield chunk if chunk.endswith(b"\n") or not chunk else chunk + b"\n"

    @contextmanager
    def _naming_lines(self) -> Iterator[None]:
        try:
            yield
        except BrokenLineError as error:
            raise InputError(f"{self.path}, line {error.line}, {error.problem}.") from None


def _batched(scans: Iterator[Scan]) -> Iterator[list[Scan]]:
    batch: list[Scan] = []
    size = records = 0
    for part in scans:
        batch.append(part)
        size += len(part.wanted_text) + len(part.others_text)
        records += part.record_count
        if size >= BATCH_BYTES or records >= BATCH_RECORDS:
            yield batch
            batch, size, records = [], 0, 0
    if batch:
        yield batch
