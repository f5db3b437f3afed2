"""The template engine of the report and the web app. It escapes every value."""

from pathlib import Path

from jinja2 import Environment, FileSystemLoader, StrictUndefined
from markupsafe import Markup, escape

from varsleuth.outputs import words
from varsleuth.outputs.report.drawings import change_name
from varsleuth.outputs.report.links import allele_links

TEMPLATES = Path(__file__).with_name("templates")
STATIC = Path(__file__).with_name("static")


def template_engine(*folders: Path) -> Environment:
    """Return an engine that looks in `folders`, and then among the report's templates."""
    engine = Environment(
        loader=FileSystemLoader([*folders, TEMPLATES]),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        auto_reload=False,
        optimized=False,
    )
    engine.filters |= {
        "plain": words.plain,
        "percent": words.percent,
        "frequency": words.frequency,
        "allele_name": words.allele_name,
        "change_name": change_name,
        "allele_links": allele_links,
        "commas": "{:,}".format,
        "signed": _signed,
        "prose": _prose,
    }
    return engine


def _signed(value: float) -> str:
    return f"{value:+.1f}".replace("-", "\N{MINUS SIGN}") if round(value, 1) else "0"


def _prose(text: str) -> Markup:
    """Escape a message, and set what it has between backticks as code."""
    parts = (escape(part) for part in text.split("`"))
    return Markup().join(Markup("<code>%s</code>") % p if n % 2 else p for n, p in enumerate(parts))
