import ast
from pathlib import Path

import cuespan

PACKAGE = Path(cuespan.__file__).parent
LAYERS = [
    {"files", "spans", "cores", "errors"},
    {"learn", "scoring", "batch"},
    {"papers", "timelines"},
    {"experiment"},
    {"tasks"},
    {"catalog", "corpus", "submissions", "enclave"},
    {"api", "cli", "web", "__init__", "__main__"},
]
HEIGHT = {name: height for height, layer in enumerate(LAYERS) for name in layer}
APART = [{"papers", "timelines"}]


def imported_parts(file):
    for node in ast.walk(ast.parse(file.read_text(encoding="utf-8"))):
        if isinstance(node, ast.ImportFrom) and (node.module or "").startswith("cuespan."):
            yield node.module.split(".")[1]


def test_no_package_imports_from_above_or_from_the_other_half():
    imports = {
        (file.relative_to(PACKAGE).parts[0].removesuffix(".py"), part)
        for file in PACKAGE.rglob("*.py")
        for part in imported_parts(file)
    }
    assert ("tasks", "timelines") in imports
    assert [(a, b) for a, b in imports if HEIGHT[a] < HEIGHT[b] or {a, b} in APART] == []
