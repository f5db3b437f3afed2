"""The models by name."""

from importlib import import_module

from varsleuth.errors import InputError
from varsleuth.ranking.patient import Model

_HOMES = {
    "default": "default.model:score",
    "exomiser-recipe": "recipe:score",
    "deeppvp": "deeppvp.model:network",
    "deeppvp-rf": "deeppvp.model:forest",
}


def model_named(name: str) -> Model:
    """Return a model, importing only that one."""
    if name not in _HOMES:
        raise InputError(f"Unknown model {name!r}. Choose one of: {', '.join(_HOMES)}.")
    module, function = _HOMES[name].split(":")
    model: Model = getattr(import_module(f"varsleuth.ranking.{module}"), function)
    return model
