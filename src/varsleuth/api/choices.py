"""How the user wants a patient ranked."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from varsleuth.files import StrPath
from varsleuth.inputs.problems import Problems
from varsleuth.ranking.default.model import read_weights
from varsleuth.ranking.models import model_named
from varsleuth.ranking.order import parse_inheritance
from varsleuth.ranking.patient import DEFAULT_PRIOR, Settings
from varsleuth.ranking.selection import Selection
from varsleuth.reference.pack import Data


@dataclass(frozen=True)
class Choices:
    """Checked options of `rank` that do not change how the VCF is read."""

    model: str = "default"
    panel: Selection | None = None
    highlight: Selection | None = None
    pass_only: bool = False
    settings: Settings = field(default_factory=Settings)

    def as_dict(self) -> dict[str, Any]:
        """Return the options as `result.json` records them."""
        return {
            "model": self.model,
            "inheritance": self.settings.inheritance,
            "panel": self.panel and str(self.panel.path),
            "highlight": self.highlight and str(self.highlight.path),
            "pass_only": self.pass_only,
            "prior": self.settings.prior,
            "weights": self.settings.weights and str(self.settings.weights),
        }


def read_choices(
    data: Data,
    *,
    model: str = "default",
    inheritance: str | None = None,
    panel: StrPath | None = None,
    highlight: StrPath | None = None,
    pass_only: bool = False,
    prior: float = DEFAULT_PRIOR,
    weights: StrPath | None = None,
) -> Choices:
    """Check the options and read their files, or report every problem with them at once."""
    problems = Problems()
    selections: dict[str, Selection] = {}
    with problems.gather():
        model_named(model)
    with problems.gather():
        mode = parse_inheritance(inheritance)
    for name, path in (("panel", panel), ("highlight", highlight)):
        with problems.gather():
            selections |= {name: Selection.read(Path(path), data)} if path else {}
    if weights and model == "default":
        with problems.gather():
            read_weights(Path(weights))
    if not 0 < prior < 1:
        problems.append(f"The prior is {prior}. Give a probability above 0 and below 1.")
    problems.refuse()
    chosen = selections.get("panel"), selections.get("highlight")
    settings = Settings(prior, Path(weights) if weights else None, mode)
    return Choices(model, *chosen, pass_only, settings)
