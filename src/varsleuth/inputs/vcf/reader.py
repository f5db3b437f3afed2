"""Reading a VCF or BCF file in bounded memory."""

from collections.abc import Generator, Iterator, Sequence
from contextlib import closing, contextmanager
from functools import partial
from pathlib import Path

import polars as pl

from varsleuth.errors import InputError
from varsleuth.files import StrPath
from varsleuth.inputs.vcf.alleles import SPELLING_CELLS, plain_alleles
from varsleuth.inputs.vcf.batch import Batch, Groups, join_batches, parse_batch
from varsleuth.inputs.vcf.calls import calls_of, merge_duplicates
from varsleuth.inputs.vcf.header import read_header
from varsleuth.inputs.vcf.records import read_lines, read_wanted
from varsleuth.inputs.vcf.reference_calls import Places, parse_reference_calls
from varsleuth.inputs.vcf.samples import check_samples, choose_sample, missing_genotypes
from varsleuth.inputs.vcf.scan import Scan, scan
from varsleuth.inputs.vcf.scans import CHUNKS_AHEAD, batched, scan_file
from varsleuth.inputs.vcf.schema import BrokenLineError, Calls, Screen
from varsleuth.inputs.vcf.stream import read_chunks


class Vcf:
    """A VCF or BCF file, plain or compressed. Only its header is read until asked."""

    def __init__(self, path: StrPath) -> None:
        self.path = Path(path)
        with closing(read_chunks(self.path)) as chunks:
            self.header, _ = read_header(self.path, chunks)

    def sample(self, name: str | None = None) -> str:
        """Return the sample called `name`, or the only one; else stop and list the samples."""
        return choose_sample(self.path, self.header, name)

    def peek(self, count: int) -> pl.DataFrame:
        """Return `contig`, `pos`, `ref` and `alt` of the first `count` records with an ALT.

        Only alleles written in bases on a main contig are given.
        """
        parts, found = [], 0
        with self._scans(None, ahead=0) as scans:
            for part in scans:
                parts.append(part)
                if (found := found + len(part.wanted)) >= count:
                    break
            return plain_alleles(read_wanted(parts, self.header, SPELLING_CELLS, ()).head(count))

    def read(self, samples: Sequence[str] = (), screen: Screen | None = None) -> Calls:
        """Read the alleles that any of `samples` carries, or every allele if there are none.

        `screen` says which records to parse. Symbolic alleles and breakends always are.
        """
        if not samples:
            return calls_of(self.path, join_batches(list(self.parsed_batches((), screen))), None)
        return self.read_joint([samples], screen).calls(0)

    def read_joint(self, groups: Groups, screen: Screen | None = None) -> "JointCalls":
        """Read the file once for many groups of samples, such as the families of a cohort."""
        return JointCalls(
            self.path, groups, join_batches(list(self.parsed_batches(groups, screen)))
        )

    def batches(self, samples: Sequence[str] = (), screen: Screen | None = None) -> Iterator[Calls]:
        """Yield what `read` returns a part at a time, with no check that needs the whole file.

        So duplicate records stay apart, and missing genotypes are no error.
        """
        for batch in self.parsed_batches([samples] if samples else (), screen):
            yield calls_of(self.path, batch, batch.genotypes if samples else None)

    def reference_calls(self, samples: Sequence[str], sites: pl.DataFrame) -> pl.DataFrame:
        """Return `contig`, `pos`, `sample`, `depth` and `gq` where a sample is called reference.

        That is at each of `sites` (`contig`, `pos`) that a 0/0 row covers, or a block of a sorted
        gVCF, whose depth is its least.
        """
        check_samples(self.path, self.header, samples)
        places = Places(sites)
        with self._scans(places.screen, reference_rows=True) as scans:
            parts = [parse_reference_calls(b, self.header, samples, places) for b in batched(scans)]
        return pl.concat(parts).unique(["contig", "pos", "sample"], maintain_order=True)

    def lines(self) -> Iterator[pl.DataFrame]:
        """Yield every record's `line` and its `text`, tab-separated, to write the file anew."""
        with self._scans(None, reference_rows=True) as scans:
            yield from map(read_lines, batched(scans))

    def parsed_batches(self, groups: Groups, screen: Screen | None) -> Iterator[Batch]:
        """Yield the parts that `read_joint` joins, for a caller that keeps them on disk."""
        check_samples(self.path, self.header, [sample for group in groups for sample in group])
        next_id = 0
        with self._scans(screen) as scans:
            for parts in batched(scans):
                batch = parse_batch(parts, self.header, groups, next_id)
                next_id += batch.ids_used
                yield batch

    @contextmanager
    def _scans(
        self, screen: Screen | None, reference_rows: bool = False, ahead: int = CHUNKS_AHEAD
    ) -> Generator[Iterator[Scan]]:
        """Yield the file's scans, and word a broken line that the block meets."""
        scan_chunk = partial(scan, header=self.header, screen=screen, reference_rows=reference_rows)
        try:
            with closing(scan_file(self.path, self.header, scan_chunk, ahead)) as scans:
                yield scans
        except BrokenLineError as error:
            raise InputError(f"{self.path}, line {error.line}, {error.problem}.") from None


class JointCalls:
    """One reading of a file, from which each group's calls are drawn when they are wanted."""

    def __init__(self, path: Path, groups: Groups, batch: Batch) -> None:
        self._path, self._groups, self._batch = path, groups, batch
        self._genotypes = batch.genotypes.partition_by("group", as_dict=True)

    def calls(self, group: int) -> Calls:
        """Return what `Vcf.read` would for the group at this place in the list."""
        genotypes = self._genotypes.get((group,), self._batch.genotypes.clear())
        calls = merge_duplicates(calls_of(self._path, self._batch, genotypes))
        if calls.alleles.is_empty():
            reasons = set(calls.set_aside["reason"].unique())
            if "no_call" in reasons and "not_carried" not in reasons:
                raise missing_genotypes(self._path, self._groups[group])
        return calls
