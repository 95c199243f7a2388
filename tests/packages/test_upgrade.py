"""An upgrade of PyTorch across a CUDA major, with published extensions and real installers."""

import pytest
from machine import SITE
from real_machine import NEW_TORCH, stored

LATER_TORCH = "2.11.0"
# For each, its release and its compiled module.
EXTENSIONS = {
    "torch-discounted-cumsum": ("1.1.0", "torch_discounted_cumsum_cuda"),
    "chamferdist": ("1.0.3", "chamferdist._C"),
    "torch-linear-assignment": ("0.1.0rc0", "torch_linear_assignment._backend"),
}
# By its file, since the packages' own dependencies are not installed.
LOAD = """\
import importlib.util as util, sys, torch
util.module_from_spec(util.spec_from_file_location(*sys.argv[1:]))
"""


def change_torch(real, venv, old, new):
    for entry in (stored(f"torch-{old}") / SITE).iterdir():
        (venv / SITE / entry.name).unlink()
    for entry in (stored(f"torch-{new}") / SITE).iterdir():
        (venv / SITE / entry.name).symlink_to(entry)
    # The bytecode of the stored packages is shared, and these are other packages now.
    real.env["PYTHONPYCACHEPREFIX"] = real.root / f"pycache-{new}"


def modules_in(venv):
    return {
        name: next((venv / SITE).glob(module.replace(".", "/") + ".*so"))
        for name, (_, module) in EXTENSIONS.items()
    }


def broken_ones(real, venv):
    """Those that fail to import, which must be those that `check` names."""
    load = [venv / "bin/python", "-c", LOAD]
    failing = {
        name
        for name, file in modules_in(venv).items()
        if real.run(*load, EXTENSIONS[name][1], file, status=None).returncode
    }
    rows = real.json("check", status=int(bool(failing)))["extensions"]
    assert len(rows) == len(EXTENSIONS)
    assert {row["name"] for row in rows if row["problem"]} == failing
    return failing


@pytest.mark.parametrize("installer", ["pip", "uv"])
def test_rebuild_mends_what_an_upgrade_breaks_and_the_way_back_is_cached(real, installer):
    real.install("12.6")
    real.tool("uv")
    venv = real.torch_venv()
    real.env |= {"VIRTUAL_ENV": venv, "PIP_CACHE_DIR": real.root / "pip-cache"}
    real.env["CFLAGS"] = real.env["CXXFLAGS"] = "-O0 -g0"  # halves the time
    program = ["uv", "pip"] if installer == "uv" else [venv / "bin/pip"]
    line = [*program, "install", "--no-deps", "--no-binary", ",".join(EXTENSIONS)]
    line += [f"{name}=={release}" for name, (release, _) in EXTENSIONS.items()]
    assert "compiled" in real.shim("run", "--", *line, TLA_BUILD_LEGACY_CUDA=1, seconds=3600).stderr
    assert broken_ones(real, venv) == set()
    first = [file.read_bytes() for file in modules_in(venv).values()]

    for old, new, cuda in [(NEW_TORCH, LATER_TORCH, "13"), (LATER_TORCH, NEW_TORCH, "12")]:
        change_torch(real, venv, old, new)
        assert broken_ones(real, venv) == set(EXTENSIONS)
        said = real.shim("rebuild", "--yes", seconds=3600).stderr
        print(said)
        assert broken_ones(real, venv) == set()
        assert {row["cuda"] for row in real.json("check")["extensions"]} == {cuda}
        assert ("nvcc-shim: compiled" in said) == (new == LATER_TORCH)
    assert [file.read_bytes() for file in modules_in(venv).values()] == first
