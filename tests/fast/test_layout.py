"""The map at the top of shim/nvcc.c is true."""

import re
import subprocess
from graphlib import TopologicalSorter

import pytest
from machine import ROOT, SANITIZED

MAP = re.findall(r"^ \*   (\S+/) ", (ROOT / "shim/nvcc.c").read_text(), re.MULTILINE)
SOURCES = [path for top in ("shim", "config") for path in (ROOT / top).rglob("*.c")]


def module(path):
    return str(path.relative_to(ROOT).with_suffix(""))


def floor(name):
    return MAP.index(name.rpartition("/")[0] + "/") if name != "shim/nvcc" else len(MAP)


@pytest.fixture(scope="module")
def uses():
    """For each source file, those whose headers it includes or whose symbols it takes."""
    defined, wanted, found = {}, {}, {}
    for name in map(module, SOURCES):
        symbols = subprocess.check_output(["nm", "-gP", ROOT / SANITIZED / f"{name}.o"], text=True)
        rows = [line.split()[:2] for line in symbols.splitlines()]
        defined |= {symbol: name for symbol, kind in rows if kind != "U"}
        wanted[name] = {symbol for symbol, kind in rows if kind == "U"}
    for name, symbols in wanted.items():
        text = "".join(path.read_text() for path in ROOT.glob(f"{name}.[ch]"))
        included = re.findall(r'#include "((?:shim|config)/\S+)\.h"', text)
        found[name] = {*included, *(defined[s] for s in symbols if s in defined)} - {name}
    return found


def test_it_names_every_folder():
    folders = {module(path).rpartition("/")[0] + "/" for path in SOURCES}
    assert folders - {"shim/"} == set(MAP)


def test_no_arrow_points_up(uses):
    upward = [(name, used) for name in uses for used in uses[name] if floor(used) > floor(name)]
    assert upward == [] and len(uses["shim/nvcc"]) > 3


def test_no_files_form_a_circle(uses):
    assert set(TopologicalSorter(uses).static_order()) >= set(uses)
