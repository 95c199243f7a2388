"""`check` against real loads, for PyPI's prebuilt wheels and three releases of PyTorch.

It downloads about a gigabyte, so it is not for CI: `make test-packages`.
"""

import json
import os
import subprocess
import zipfile
from pathlib import Path

import pytest
from extensions import record
from machine import SITE
from real_machine import NEW_TORCH, OLD_TORCH, images, stored

TORCHES = [OLD_TORCH, NEW_TORCH, "2.16.0"]
TORCHAUDIO = ["torchaudio/lib/libtorchaudio.*so", "torchaudio/lib/_torchaudio.*so"]
# The files that each package loads when it is imported or first used, in its order.
WHEELS = {
    **{f"torchvision=={v}": ["torchvision/_C*.so", "torchvision/image*.so"]
       for v in ("0.15.2", "0.20.1", "0.21.0", "0.22.0", "0.22.1", "0.23.0", "0.26.0", "0.28.0", "0.29.1", "0.29.2")},
    **{f"torchaudio=={v}": TORCHAUDIO for v in ("2.0.2", "2.6.0", "2.7.0", "2.7.1", "2.8.0", "2.11.0")},
    **{f"torchao=={v}": ["torchao/_C.*so"] for v in ("0.9.0", "0.11.0", "0.12.0")},
    **{f"xformers=={v}": ["xformers/_C.so"] for v in ("0.0.29.post3", "0.0.31")},
    "torchtext==0.18.0": ["torchtext/lib/libtorchtext.so", "torchtext/_torchtext.so"],
}  # fmt: skip

# Each load is in a child of its own, so that PyTorch is imported once and no load helps another.
LOAD = """\
import ctypes, json, os, sys, torch
for files in json.loads(sys.argv[1]):
    if not os.fork():
        try:
            for file in files:
                ctypes.CDLL(file)
            print("loads", flush=True)
        except OSError as error:
            print(str(error).splitlines()[0], flush=True)
        os._exit(0)
    if os.wait()[1]:
        print("crashes", flush=True)
"""


@pytest.fixture(scope="module")
def unpacked(tmp_path_factory):
    """CHECK_WHEELS names a directory that keeps the downloads between runs."""
    top = Path(os.environ.get("CHECK_WHEELS") or tmp_path_factory.mktemp("wheels"))
    pip = [stored(f"torch-{NEW_TORCH}") / "bin/python", "-B", "-m", "pip", "download", "-q"]
    for requirement in WHEELS:
        if not (top / requirement / "site").exists():
            options = ["--no-deps", "--no-cache-dir", "--only-binary=:all:"]
            subprocess.run([*pip, *options, "-d", top / requirement, requirement], check=True)
            (wheel,) = (top / requirement).glob("*.whl")
            zipfile.ZipFile(wheel).extractall(top / requirement / "site")
    return {requirement: top / requirement / "site" for requirement in WHEELS}


@pytest.mark.parametrize("torch", TORCHES)
def test_check_agrees_with_a_real_load(real, unpacked, torch):
    venv = real.torch_venv(torch)
    files, verdicts = [], []
    for index, (requirement, site) in enumerate(unpacked.items()):
        # Hard links, so that $ORIGIN/../torch is this PyTorch, as in a real install.
        own = real.torch_venv(torch, f"venv-{index}")
        real.run("cp", "-al", f"{site}/.", own / SITE)
        found = [path for pattern in WHEELS[requirement] for path in (own / SITE).glob(pattern)]
        assert found, requirement
        files.append(list(map(str, found)))
        (extension,) = real.json("check", "--python", own, status=None)["extensions"]
        verdicts.append(extension["problem"] and extension["problem"]["id"])
    loads = real.run(venv / "bin/python", "-c", LOAD, json.dumps(files)).stdout.splitlines()
    rows = list(zip(WHEELS, verdicts, loads, strict=True))
    for requirement, verdict, load in rows:
        print(f"{torch:7} {requirement:24} {verdict or 'ok':16} {load[-90:]}")
    assert [row for row in rows if (row[1] is None) != (row[2] == "loads")] == []


@pytest.mark.parametrize("name", ["torchvision==0.15.2", "torchvision==0.22.1", "xformers==0.0.31"])
def test_the_targets_of_a_wheel_are_those_that_cuobjdump_lists(real, unpacked, name):
    (wheel,) = unpacked[name].parent.glob("*.whl")
    report = real.json("check", "--python", real.torch_venv(), wheel, status=None)
    binaries = (unpacked[name] / name.split("=")[0]).rglob("*.so")
    assert set(report["extensions"][0]["targets"]) == set().union(*map(images, binaries))


@pytest.mark.parametrize("installer", ["pip", "uv"])
@pytest.mark.parametrize(
    "name",
    ["torchvision==0.21.0", "torchvision==0.29.2", "torchaudio==2.6.0", "torchaudio==2.11.0"],
)
def test_the_fix_for_a_published_wheel_works_when_pasted(real, unpacked, name, installer):
    venv = real.venv()
    # A link for each file, so that no installer can reach into the store.
    real.run("cp", "-as", f"{stored(f'torch-{NEW_TORCH}') / SITE}/.", venv / SITE)
    real.tool("uv")
    (wheel,) = unpacked[name].parent.glob("*.whl")
    program = ["uv", "pip"] if installer == "uv" else [venv / "bin/pip"]
    real.env |= {"VIRTUAL_ENV": venv, "PIP_CACHE_DIR": real.root / "pip-cache"}
    real.env["PYTHONPYCACHEPREFIX"] = wheel.parent.parent / "pycache"
    real.run(*program, "install", "--no-deps", "--no-index", "-f", wheel.parent, name)
    record(venv / SITE, "triton", "3.3.1", [])  # which the store leaves out
    (extension,) = real.json("check", status=1)["extensions"]
    real.sh(extension["problem"]["fix"])
    real.shim("check")
    real.run(venv / "bin/python", "-c", f"import {extension['name']}")
