"""Imports point one way."""

import ast
import graphlib
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parent.parent
# Each may import only from the rows below its own, and so not from its neighbours.
LAYERS = [
    ["vkrunner.__main__"],
    ["vkrunner.cli", "vkrunner.pytest_plugin"],
    ["vkrunner.api"],
    ["vkrunner.reports", "vkrunner.triage.fuzz"],
    ["vkrunner.triage.reduce"],
    ["vkrunner.runner"],
    ["vkrunner.triage"],
    ["vkrunner.authoring"],
    ["vkrunner.execute", "vkrunner.casefiles.writing"],
    # These write what a case compiles to, since their formats have fewer languages.
    ["vkrunner.casefiles.amber.writer", "vkrunner.casefiles.vkscript.writer"],
    ["vkrunner.casefiles.export"],
    ["vkrunner.backends", "vkrunner.planning", "vkrunner.verify", "vkrunner.casefiles"],
    ["vkrunner.model"],
    ["vkrunner.data"],
    ["vkrunner.registry"],
    ["vkrunner.files"],
    ["vkrunner.constants", "vkrunner.errors", "vkrunner.exports", "vkrunner.native", "vkrunner.scratch"],
    ["spvasm"],
]
STRANGERS = [
    ["spvasm.tgsi", "spvasm.opencl"],
    ["vkrunner.casefiles.yaml", "vkrunner.casefiles.amber", "vkrunner.casefiles.vkscript"],
    ["vkrunner.backends.vulkan.compute", "vkrunner.backends.vulkan.graphics"],
]


def imports():
    for package in ("spvasm", "vkrunner"):
        for path in sorted((ROOT / package).rglob("*.py")):
            module = ".".join(path.relative_to(ROOT).with_suffix("").parts)
            for node in ast.walk(ast.parse(path.read_text())):
                if isinstance(node, ast.Import):
                    yield from ((module, alias.name) for alias in node.names)
                elif isinstance(node, ast.ImportFrom):
                    yield from ((module, f"{node.module}.{alias.name}") for alias in node.names)


def within(module, packages):
    return next((package for package in packages if f"{module}.".startswith(f"{package}.")), None)


def test_layers_import_only_downwards():
    depth = {package: number for number, row in enumerate(LAYERS) for package in row}
    wrong = []
    for module, imported in imports():
        source, target = within(module, depth), within(imported, depth)
        assert source or module == "vkrunner.__init__", f"{module} has no layer"
        if source and target and source != target and depth[target] <= depth[source]:
            wrong.append((module, imported))
    assert wrong == []


def test_no_import_circle():
    """Imports within functions and under TYPE_CHECKING count too."""
    pairs = [(module.removesuffix(".__init__"), imported) for module, imported in imports()]
    paths = (path for package in ("spvasm", "vkrunner") for path in (ROOT / package).rglob("*.py"))
    names = (".".join(path.relative_to(ROOT).with_suffix("").parts) for path in paths)
    graph = {name.removesuffix(".__init__"): set() for name in names}
    for module, imported in pairs:
        target = imported if imported in graph else imported.rpartition(".")[0]
        if target in graph and target != module:
            graph[module].add(target)
    assert "vkrunner.cli.parsing" in graph["vkrunner.cli.entry"]
    graphlib.TopologicalSorter(graph).prepare()  # Its error lists a circle.


@pytest.mark.parametrize("packages", STRANGERS)
def test_siblings_do_not_import_each_other(packages):
    pairs = {(within(module, packages), within(imported, packages)) for module, imported in imports()}
    assert {(source, target) for source, target in pairs if source and target and source != target} == set()


def test_a_package_file_only_exports():
    for package in ("spvasm", "vkrunner"):
        for path in (ROOT / package).rglob("__init__.py"):
            logic = ast.FunctionDef | ast.ClassDef | ast.For | ast.Call
            assert not any(isinstance(node, logic) for node in ast.walk(ast.parse(path.read_text()))), path


def test_spvasm_needs_no_other_package():
    foreign = {imported.partition(".")[0] for module, imported in imports() if module.startswith("spvasm")}
    assert foreign - sys.stdlib_module_names == {"spvasm"}


def test_the_command_loads_neither_numpy_nor_vulkan_by_itself():
    code = "import sys, vkrunner.cli, vkrunner.backends.vulkan.drivers\n"
    code += "print(*{'numpy', '_cffi_backend'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == ""
