"""Data flows one way: no package imports a later one."""

import ast
from pathlib import Path

import varsleuth

LAYERS = [
    {"bgzf", "errors", "files", "genome", "proteins"},
    {"reference"},
    {"inputs"},
    {"annotate"},
    {"pathogenicity", "phenotype"},
    {"inheritance"},
    {"ranking", "acmg"},
    {"outputs"},
    {"api", "cohort"},
    {"training"},
    {"web", "cli"},
]
LEVEL = {name: level for level, names in enumerate(LAYERS) for name in names}
ROOT = Path(varsleuth.__file__).parent


def imported_packages(path):
    for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
        if isinstance(node, ast.ImportFrom) and node.module.startswith("varsleuth."):
            yield node.module.split(".")[1]


def test_no_package_imports_a_later_one():
    modules = [path for path in ROOT.rglob("*.py") if not path.name.startswith("__")]
    assert len(modules) > len(LEVEL)
    backwards = [
        f"{path.relative_to(ROOT)} imports {package}"
        for path in modules
        for package in imported_packages(path)
        if LEVEL[package] > LEVEL[path.relative_to(ROOT).parts[0].removesuffix(".py")]
        or (package == "training" and "train" not in path.relative_to(ROOT).as_posix())
    ]
    assert backwards == []
