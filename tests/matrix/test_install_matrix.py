"""The other routes to an installed shim, and the hook on the oldest and newest Python."""

import re
import shutil
import zipfile
from pathlib import Path

import pytest
from installing import (
    INSTALL,
    assert_is_whole_package,
    awkward_temporary_folder,
    checkout,
    no_libraries,
)
from machine import ROOT, fake_torch, write
from real_machine import stored

SEEN = "import torch.utils.cpp_extension as it; print(it.CUDA_HOME)"
BACKEND = """\
import sys
assert {site!r} not in sys.path
sys.path.insert(0, ".")
import torch.utils.cpp_extension as it
sys.exit(f"saw {{it.CUDA_HOME}}")
"""


def test_the_tarballs_of_a_mirror_give_a_working_shim(machine, mirror):
    shutil.copytree(stored("tarballs"), mirror.folder, dirs_exist_ok=True)
    machine.toolkit("12.6")
    prefix = machine.root / "prefix"
    variables = no_libraries(machine) | {"TMPDIR": awkward_temporary_folder(machine)}
    machine.run(
        INSTALL, "--prefix", prefix, seconds=900, NVCC_SHIM_LIBRARY_MIRROR=mirror.url, **variables
    )
    assert len(mirror.requests) == 4
    machine.rc("cuda = 12.6")
    assert "release 12.6" in machine.run(prefix / "bin/nvcc", "--version").stdout
    assert (
        machine.run(prefix / "bin/nvcc-shim", "list", "--json").stdout
        == machine.shim("list", "--json").stdout
    )


def test_a_wheel_built_from_the_sdist_with_the_systems_libraries(real):
    source = checkout(real)
    build = [stored("tools") / "bin/pyproject-build", "--no-isolation", source]
    variables = {"TMPDIR": awkward_temporary_folder(real), "NVCC_SHIM_LIBRARY_DOWNLOAD": "never"}
    # Distributions build with -flto, which can part an embedded file from the code that uses it.
    real.run(*build, seconds=600, CFLAGS="-O0 -flto -flto-partition=1to1", **variables)
    (wheel,) = source.glob("dist/*.whl")
    assert re.fullmatch(r"nvcc_shim-.*-py3-none-manylinux_2_\d\d_\w+\.whl", wheel.name)
    assert not [name for name in zipfile.ZipFile(wheel).namelist() if "__pycache__" in name]
    real.install("12.6")
    venv = real.torch_venv()
    real.run(venv / "bin/pip", "install", wheel)
    assert_is_whole_package(next(venv.glob("lib/*/site-packages/nvcc_shim")))
    real.env |= real.without_shim() | {"CUDA_HOME": real.system}
    real.pip(venv, real.project(), before=[venv / "bin/nvcc-shim", "run", "--"])
    assert real.built_with(venv) == "12.6"


@pytest.mark.parametrize("version", ["3.9", "3.15"])
def test_the_hook_on_other_pythons(real, version):
    real.install("12.6")
    venv = real.root / "other"
    real.run(stored(f"python-{version}") / "bin/python", "-m", "venv", venv)
    python, site = venv / "bin/python", venv / f"lib/python{version}/site-packages"
    fake_torch(site, "12.6")
    before = sorted(site.iterdir())
    real.shim("enable", "--python", venv)
    assert real.run(python, "-Werror", "-c", "pass").text == ""
    assert "cuda-12.6" in real.run(python, "-c", SEEN).stdout

    # pip's isolation hides site-packages from this backend, which brings a PyTorch of its own.
    project = real.root / "project"
    fake_torch(project, "12.6")
    write(
        project / "pyproject.toml",
        '[build-system]\nrequires = []\nbuild-backend = "backend"\nbackend-path = ["."]\n',
    )
    write(project / "backend.py", BACKEND.format(site=str(site)))
    said = real.run(python, "-m", "pip", "install", "--no-index", project, status=1).text
    assert Path(re.search(r"saw (/\S+)", said)[1]).name.startswith("cuda-12.6")

    if version == "3.15":
        # From 3.18 on, the import line of a .pth file is ignored.
        assert not (site / "nvcc_shim.start").exists()
        write(site / "nvcc_shim.start", (ROOT / "python/nvcc_shim.start").read_text())
        write(site / "nvcc_shim.pth", "")
        assert "cuda-12.6" in real.run(python, "-c", SEEN).stdout
    real.shim("disable", "--python", venv)
    assert sorted(site.iterdir()) == before
