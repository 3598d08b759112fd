"""Imports run one way among files. Those inside functions, and those for types alone, count too."""

import ast
from pathlib import Path

import exactreg

PACKAGE = Path(exactreg.__file__).parent


def import_graph(package):
    paths = {
        ".".join(path.relative_to(package.parent).with_suffix("").parts).removesuffix(".__init__"): path
        for path in package.rglob("*.py")
    }
    graph = {}
    for module, path in paths.items():
        graph[module] = set()
        for node in ast.walk(ast.parse(path.read_text("utf-8"))):
            if isinstance(node, ast.Import):
                graph[module] |= {alias.name for alias in node.names}
            elif isinstance(node, ast.ImportFrom):
                assert not node.level, f"{module} has a relative import"
                names = (f"{node.module}.{alias.name}" for alias in node.names)
                graph[module] |= {name if name in paths else node.module for name in names}
        graph[module] &= paths.keys()
    return graph


def cycles(graph):
    """The sets of modules that all reach one another."""
    reached = {}
    for start in graph:
        reached[start], pending = set(), [start]
        while pending:
            new = graph[pending.pop()] - reached[start]
            reached[start] |= new
            pending += new
    groups = {frozenset(other for other in reached[each] if each in reached[other]) for each in graph}
    return sorted(sorted(group) for group in groups if group)


def names_its_report(module, imported):
    return imported.startswith("exactreg.reports.") and not module.startswith("exactreg.reports")


def test_no_cycle_among_files():
    graph = {
        module: {each for each in imported if not names_its_report(module, each)}
        for module, imported in import_graph(PACKAGE).items()
    }
    found = cycles(graph)
    assert not found, "\n\n".join(" ".join(cycle) for cycle in found)


def test_late_and_type_only_imports_count(tmp_path):
    package = tmp_path / "made"
    package.mkdir()
    (package / "a.py").write_text("def f():\n    from made.b import g\n")
    (package / "b.py").write_text("if TYPE_CHECKING:\n    from made import a\n")
    (package / "c.py").write_text("import made.a\n")
    assert cycles(import_graph(package)) == [["made.a", "made.b"]]
