"""Published sdists that are too old for their PyTorch, one for each common kind, built unedited."""

import pytest
from cure_cases import cures_in_journal
from machine import SITE, write
from real_machine import NEW_TORCH

NEWEST_TORCH = "2.16.0"
# requirement, PyTorch, the cures that it needs
PACKAGES = [
    ("neural-renderer-pytorch==1.1.3", NEW_TORCH, {"dispatch-type", "pytorch-macros"}),
    ("dcnv2==0.4", NEW_TORCH, {"th-headers"}),
    ("torch-points-kernels==0.7.0", NEW_TORCH, {"standard-include"}),
    ("chamferdist==1.0.3", NEWEST_TORCH, {"standard"}),
    ("spatial-correlation-sampler==0.5.0", NEWEST_TORCH, {"standard"}),
]

SEE_A_GPU = "import torch\ntorch.cuda.is_available = lambda: True\n"
# By their files, since the packages' own dependencies are not installed.
LOAD = """\
import importlib.util as util, pathlib, sys, torch
for path in map(pathlib.Path, sys.argv[1:]):
    spec = util.spec_from_file_location(path.name.split(".")[0], path)
    spec.loader.exec_module(util.module_from_spec(spec))
"""


@pytest.mark.parametrize(("requirement", "torch", "cures"), PACKAGES, ids=[p[0] for p in PACKAGES])
def test_it_is_cured_and_loads(real, requirement, torch, cures):
    real.install("12.6")
    venv = real.torch_venv(torch)
    real.env |= {"PIP_NO_BINARY": ":all:", "FORCE_CUDA": 1}
    real.env["FORCE_ONLY_CPU"] = int(requirement.startswith("torch-points"))  # where its fault is
    # dcnv2 leaves out its CUDA sources unless PyTorch sees a GPU.
    write(real.root / "gpu/sitecustomize.py", SEE_A_GPU)
    if requirement.startswith("dcnv2"):
        real.env["PYTHONPATH"] = real.root / "gpu"
    real.pip(venv, requirement, ["nvcc-shim", "run", "--"], seconds=3600)
    assert cures_in_journal(real) >= cures
    own = [entry for entry in (venv / SITE).iterdir() if not entry.is_symlink()]
    modules = [path for entry in own for path in [entry, *entry.rglob("*")] if path.suffix == ".so"]
    assert modules
    real.run(venv / "bin/python", "-c", LOAD, *modules)
