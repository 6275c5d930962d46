"""The layers of the source, and what the gate has to trust."""

import ast
import graphlib
import re
import sys

import pytest

TRUSTED_PACKAGES = {"gate", "policy", "snapshot", "system"}
# A command runs a script, which runs commands, so this package's files count as one module.
RECURSIVE = {("core", "model", "powers", "reach")}
TRUSTED_LIBRARY = """
    _thread argparse array base64 bisect codecs collections contextlib dataclasses datetime difflib
    enum errno functools gc hashlib itertools json operator os pathlib pickle re selectors
    shlex shutil signal sqlite3 stat subprocess sys tempfile time types typing unicodedata
"""
CORE_LAYERS = ["base", "agents", "syntax", "model", "report", "rules", "verify", "audit"]


def nearest(name, modules):
    """The module that holds what `name` refers to; `name` itself if that is none of `modules`."""
    holders = (name[:length] for length in range(len(name), 0, -1))
    return next((holder for holder in holders if holder in modules), name)


@pytest.fixture(scope="module")
def python(checkout):
    """What each module imports, inside functions too. A module is a tuple of names."""
    named = {}
    for file in (checkout / "memory_ci").rglob("*.py"):
        path, names = file.relative_to(checkout).with_suffix("").parts, set()
        for node in ast.walk(ast.parse(file.read_bytes())):
            if isinstance(node, ast.Import):
                names |= {tuple(alias.name.split(".")) for alias in node.names}
            elif isinstance(node, ast.ImportFrom):
                origin = (*path[: -node.level], *filter(None, (node.module or "").split(".")))
                names |= {(*origin, alias.name) for alias in node.names}
        named[path[:-1] if file.stem == "__init__" else path] = names
    return {module: {nearest(name, named) for name in names} for module, names in named.items()}


@pytest.fixture(scope="module")
def rust(checkout):
    """The same within each crate, outside its tests."""
    named = {}
    for file in checkout.glob("native_probe/*/src/**/*.rs"):
        crate, _src, *path = file.relative_to(checkout / "native_probe").with_suffix("").parts
        module = (crate, *path[: -1 if path[-1] in ("mod", "lib", "main") else None])
        source = re.sub(r"//.*", "", file.read_text().partition("#[cfg(test)]\nmod tests {")[0])
        children = "".join(f"|{name}" for name in re.findall(r"\bmod (\w+);", source))
        paths = rf"(?<![\w:])(crate|super{children})((?:::\w+)*)(?:::\{{([^}}]*)\}}|(?<=\w)(?=\W))"
        named[module] = {
            (*{"crate": module[:1], "super": module[:-1]}.get(start, (*module, start)), *names)
            for start, rest, group in re.findall(paths, source)
            if rest or group
            for last in group.split(",")
            if last.strip() or not group
            for names in [re.findall(r"\w+", f"{rest} {last}")]
        }
    return {module: {nearest(name, named) for name in names} for module, names in named.items()}


@pytest.mark.parametrize("language", ["python", "rust"])
def test_no_modules_import_each_other(language, request):
    imports = request.getfixturevalue(language)
    assert sum(map(len, imports.values())) > len(imports) > 50
    sorter = graphlib.TopologicalSorter()
    for module, used in imports.items():
        unit = nearest(module, RECURSIVE)
        sorter.add(unit, *{nearest(other, RECURSIVE) for other in used} - {unit})
    sorter.prepare()


def test_each_layer_of_the_core_uses_only_those_below_it(rust):
    uses = {(a[1], b[1]) for a, used in rust.items() for b in used if a[0] == "core" and a[1:]}
    assert {layer for pair in uses for layer in pair} == set(CORE_LAYERS)
    assert [(a, b) for a, b in uses if CORE_LAYERS.index(a) < CORE_LAYERS.index(b)] == []


def test_the_gate_trusts_four_packages_whole_and_the_standard_library(python):
    reached, ahead = set(), {("memory_ci", "gate", "main")}
    while ahead:
        reached |= ahead
        ahead = {used for module in ahead for used in python.get(module, ())} - reached
    own = {module for module in reached if module[0] == "memory_ci"}
    library = {module[0] for module in reached - own}
    assert library == set(TRUSTED_LIBRARY.split())
    assert library <= sys.stdlib_module_names
    assert {module[1] for module in own if module[1:]} == TRUSTED_PACKAGES
