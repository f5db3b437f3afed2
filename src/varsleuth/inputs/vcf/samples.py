"""Choosing sample columns, and saying how to proceed where there are no genotypes."""

from collections.abc import Sequence
from pathlib import Path

from varsleuth.errors import InputError
from varsleuth.inputs.text import quoted, refuse
from varsleuth.inputs.vcf.header import Header

_LISTED_SAMPLES = 20


def choose_sample(path: Path, header: Header, name: str | None) -> str:
    """Return the sample that `name` stands for in any letter case, or else the only sample."""
    if not header.samples:
        raise missing_genotypes(path, ())
    if name is None:
        if len(header.samples) > 1:
            raise InputError(
                f"{path} has {len(header.samples):,} samples: {_listed(header.samples)}. "
                "Name the patient with --sample."
            )
        return header.samples[0]
    if name in header.samples:
        return name
    alike = [sample for sample in header.samples if sample.casefold() == name.strip().casefold()]
    if len(alike) != 1:
        raise InputError(_unknown(path, header, name))
    return alike[0]


def check_samples(path: Path, header: Header, samples: Sequence[str]) -> None:
    """Refuse the names that no column has."""
    if samples and not header.samples:
        raise missing_genotypes(path, ())
    known = set(header.samples)
    refuse([_unknown(path, header, name) for name in samples if name not in known])


def missing_genotypes(path: Path, samples: Sequence[str]) -> InputError:
    """Return the error for a file with no sample columns, or no calls for `samples`."""
    lack = f"no record has a GT for {_listed(samples)}" if samples else "it has no sample columns"
    return InputError(
        f"The genotypes are missing from {path}: {lack}. Give the caller's VCF with genotypes "
        "(after `bcftools mpileup`, run `bcftools call`), or use `varsleuth score`, which needs "
        "none."
    )


def _unknown(path: Path, header: Header, name: str) -> str:
    return f"{path} has no sample {quoted(name)}. Choose from: {_listed(header.samples)}."


def _listed(samples: Sequence[str]) -> str:
    more = len(samples) - _LISTED_SAMPLES
    shown = ", ".join(map(quoted, samples[:_LISTED_SAMPLES]))
    return f"{shown} and {more:,} more (`bcftools query -l` lists them)" if more > 0 else shown
