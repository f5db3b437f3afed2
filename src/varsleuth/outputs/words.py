"""How results are put into words, the same in every output."""

from collections.abc import Mapping
from typing import Any

from varsleuth.outputs.result import Result


def plain(term: str) -> str:
    """Turn a term such as `missense_variant` into words."""
    return term.removesuffix("_variant").replace("_", " ").replace("x linked", "X-linked")


def percent(probability: float) -> str:
    """Round a probability, without ever claiming certainty."""
    if probability < 0.005:
        return "<1%"
    return ">99%" if probability >= 0.995 else f"{probability:.0%}"


def frequency(value: float | None) -> str:
    """Tell a frequency that is unknown from one that is zero."""
    if value is None:
        return "unknown"
    return f"{value:.2g}" if value else "absent"


def allele_name(allele: Mapping[str, Any]) -> str:
    """Name an allele by its place and bases, or a structural one by its span and kind."""
    if allele["kind"] == "small":
        return "{chrom}:{pos} {ref}>{alt}".format_map(allele)
    return "{chrom}:{pos}-{end} {kind}".format_map(allele)


def verdict(result: Result) -> str:
    """Say in a sentence whether the ranking holds a convincing answer."""
    found = result.summary["verdict"]
    if result.genes.is_empty():
        return "No candidate is left: every allele was set aside."
    if found is None:
        model = result.summary["options"]["model"]
        return f"Ranked by {model}, whose probabilities are not those of being the diagnosis."
    if found["gene"] is None:
        chance = percent(found["probability_of_no_answer"])
        return f"Nothing is convincing. The probability that no candidate is the answer: {chance}."
    chance = percent(result.genes.filter(gene=found["gene"])["probability"][0])
    return f"The likely answer is in {found['gene']}, with probability {chance}."
