"""What a ranking did not assess, and so cannot rule out."""

from varsleuth.outputs.result import Result


def gaps(result: Result) -> dict[str, str]:
    """Return a sentence for each blind spot of this run, by its name."""
    summary, build = result.summary, result.summary["build"]
    structural, repeats = summary["structural_alleles"], len(summary["repeats_not_assessed"])
    found = {
        "Coverage": "A VCF does not say what was sequenced well. A gene may have been missed.",
        "Copy number": f"Only the input's {structural:,} structural calls were assessed."
        if structural
        else "The input has no structural calls, so deletions and duplications are unseen.",
        "Repeats": f"The input's {repeats:,} repeat calls are listed in result.json, not judged."
        if repeats
        else "Repeat expansions are not assessed.",
        "Non-coding variants": "Beyond exons and splice regions, only those that an installed "
        "source marks are ranked.",
    }
    if not summary["has_frequencies"]:
        found["Frequencies"] = "There were none, so common variants compete with rare ones."
    installed = {source["source"] for source in summary["data"]}
    if f"clinvar.{build}" not in installed and result.variants["clinvar"].is_null().all():
        found["ClinVar"] = f"Not installed: `varsleuth data fetch clinvar --build {build}`."
    if not any(column.startswith("score_") for column in result.variants.columns):
        found["Other predictors"] = (
            f"Only the built-in one was used: `varsleuth data fetch alphamissense --build {build}`."
        )
    if restrictions := _restrictions(result):
        found["By your choice"] = f"The ranking is restricted by {' and '.join(restrictions)}."
    return found


def _restrictions(result: Result) -> list[str]:
    options = result.summary["options"]
    given = {
        "`--panel`": options["panel"],
        "`--pass-only`": options["pass_only"],
        f"`--inheritance {options['inheritance']}`": options["inheritance"] != "any",
    }
    return [name for name, applies in given.items() if applies]
