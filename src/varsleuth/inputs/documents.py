"""JSON and YAML documents, read within limits and picked apart with clear errors."""

import json
import re
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from varsleuth.errors import InputError
from varsleuth.inputs.limits import MAX_DOCUMENT_VALUES, MAX_NESTING
from varsleuth.inputs.text import quoted

_JSON_START = re.compile(r"\s*(\{|\[\s*[{\[\]])")
_YAML_KEY = re.compile(
    r"""^[ \t-]*["']?(phenotypic_?features|features|proband|pedigree|subject|meta_?data)["']? *:""",
    re.IGNORECASE | re.MULTILINE,
)


@dataclass(frozen=True)
class Node:
    """A value and its place in a document. A missing value is a Node of None."""

    path: Path
    place: str
    value: Any

    def __bool__(self) -> bool:
        return self.value not in (None, "", [], {})

    def __getitem__(self, name: str) -> "Node":
        """Return a field by its camelCase name, which may also be written in snake_case."""
        fields = self._expect(dict, "a set of named fields") or {}
        snake = re.sub("([A-Z])", r"_\1", name).lower()
        return Node(self.path, f"{self.place}.{name}", fields.get(name, fields.get(snake)))

    def items(self) -> list["Node"]:
        """Return the members of a list."""
        members = enumerate(self._expect(list, "a list") or [])
        return [Node(self.path, f"{self.place}[{index}]", value) for index, value in members]

    def text(self) -> str:
        """Return a plain value as text, which is empty if the value is missing."""
        value = self._expect((str, int, float), "a plain value")
        return "" if value is None else str(value).strip()

    def error(self, problem: str) -> InputError:
        """Return an error that names this place."""
        return InputError(f"{self.path}: {self.place.lstrip('.') or 'the document'} {problem}.")

    def _expect(self, kind: type | tuple[type, ...], wording: str) -> Any:
        if self and not isinstance(self.value, kind):
            raise self.error(f"must be {wording}, but is {quoted(self.value)}")
        return self.value if self else None


def parse_document(path: Path, text: str) -> Node | None:
    """Return the JSON or YAML document that `text` is, or None if it is some other text."""
    try:
        if _JSON_START.match(text):
            value = json.loads(text)
        elif _YAML_KEY.search(text):
            value = _parse_yaml(path, text)
        else:
            return None
    except RecursionError:
        raise _too_deep(path) from None
    except InputError:
        raise
    except ValueError as error:
        raise InputError(f"{path} is not valid JSON: {error}.") from None
    _check_size(path, value)
    return Node(path, "", value)


def _parse_yaml(path: Path, text: str) -> object:
    """Read every scalar as text, so that an id such as 010 or NO stays as it was written."""
    import yaml

    loader = yaml.CBaseLoader if yaml.__with_libyaml__ else yaml.BaseLoader
    try:
        depth = 0
        for count, event in enumerate(yaml.parse(text, loader)):
            depth += isinstance(event, yaml.CollectionStartEvent)
            depth -= isinstance(event, yaml.CollectionEndEvent)
            if depth > MAX_NESTING:
                raise _too_deep(path)
            if count > 2 * MAX_DOCUMENT_VALUES:
                raise _too_large(path)

        class Loader(loader):  # type: ignore[misc, valid-type]
            pass

        Loader.add_implicit_resolver("null", re.compile("^(null|Null|NULL|~)$"), list("nN~"))
        Loader.add_constructor("null", lambda *_: None)
        return yaml.load(text, Loader)
    except yaml.YAMLError as error:
        raise InputError(f"{path} is not valid YAML: {' '.join(str(error).split())}.") from None


def _check_size(path: Path, value: object) -> None:
    """Count values as a reader would meet them, so each use of a YAML alias counts in full."""
    level, count = [value], 0
    for _ in range(MAX_NESTING + 1):
        groups = [
            v.values() if isinstance(v, dict) else v for v in level if type(v) in (dict, list)
        ]
        if not groups:
            return
        if (count := count + sum(map(len, groups))) > MAX_DOCUMENT_VALUES:  # type: ignore[arg-type]
            raise _too_large(path)
        level = [member for group in groups for member in group]  # type: ignore[attr-defined]
    raise _too_deep(path)


def _too_deep(path: Path) -> InputError:
    return InputError(f"{path} is nested over {MAX_NESTING} levels deep, which is the limit.")


def _too_large(path: Path) -> InputError:
    return InputError(
        f"{path} holds over {MAX_DOCUMENT_VALUES:,} values, which is the limit. "
        "Give one patient's record."
    )
