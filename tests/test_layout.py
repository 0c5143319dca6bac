"""The shape of the package, beyond the layers that `lint-imports` checks."""

import ast
from collections import Counter
from graphlib import TopologicalSorter
from pathlib import Path

import zwidgets as zw

PACKAGE = Path(zw.__file__).parent
MODULES = {
    ".".join(path.relative_to(PACKAGE.parent).with_suffix("").parts).removesuffix(".__init__"): path
    for path in PACKAGE.rglob("*.py")
}


def imported_by(node):
    """Also inside functions, but not for type checkers alone."""
    if isinstance(node, ast.Import):
        yield from (alias.name for alias in node.names)
    elif isinstance(node, ast.ImportFrom):
        names = (f"{node.module}.{alias.name}" for alias in node.names)
        yield from (name if name in MODULES else node.module for name in names)
    elif not (isinstance(node, ast.If) and ast.unparse(node.test) == "TYPE_CHECKING"):
        for child in ast.iter_child_nodes(node):
            yield from imported_by(child)


def test_no_modules_import_each_other_in_a_cycle():
    graph = {
        name: set(imported_by(ast.parse(path.read_text(encoding="utf-8")))) & MODULES.keys()
        for name, path in MODULES.items()
    }
    assert "zwidgets.objects.main_object" in graph["zwidgets.geometry"]  # inside a method
    assert set(TopologicalSorter(graph).static_order()) == MODULES.keys()


def test_no_two_modules_share_a_file_name():
    counts = Counter(path.name for path in MODULES.values())
    assert [name for name, count in counts.items() if count > 1] == ["__init__.py"]
