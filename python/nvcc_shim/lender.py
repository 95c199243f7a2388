"""
What an installer tells its builds about the environment that they are for. pip makes one in its
own process. For uv, nvcc-shim runs this file with that environment's Python.
"""

from __future__ import annotations

import importlib.metadata
import json
import os
import pathlib
import sys
import zipfile

VARIABLE = "_NVCC_SHIM_LENDER"
# With this status a build says that it needs the PyTorch which its line has yet to install.
WANTS_TORCH_FIRST = 86


def installed_torch() -> str | None:
    """Its version as installers know it."""
    try:
        return importlib.metadata.version("torch")
    except importlib.metadata.PackageNotFoundError:
        return None


def torch_directory() -> str:
    places = [os.path.join(entry, "torch") for entry in package_directories()]
    return next((each for each in places if os.path.exists(os.path.join(each, "version.py"))), "")


def package_directories() -> list[str]:
    """Leaves out where the script stands, which is no part of the environment."""
    own = os.path.dirname(os.path.realpath(sys.argv[0]))
    return [entry for entry in sys.path if os.path.isabs(entry) and entry != own]


def describe(scratch: str, install: list[str], is_torch_pending: bool = False) -> str:
    """
    The value of VARIABLE, which names a file: `install`, a command that takes requirements and a
    --target, may hold an index's password, and builds print their variables.
    """
    described = {
        "python": sys.implementation.cache_tag,
        "paths": package_directories(),
        "scratch": scratch,
        "install": install,
        "is_torch_pending": is_torch_pending,
    }
    path = pathlib.Path(scratch, "lender.json")
    path.write_text(json.dumps(described))
    return str(path)


def stand_in(scratch: str, version: str) -> str:
    """
    A requirement that meets a build's need for PyTorch without a download: a wheel that only points
    to the environment's.
    """
    path = pathlib.Path(scratch, f"torch-{version}-py3-none-any.whl")
    info = f"torch-{version}.dist-info"
    cmake = os.path.join(torch_directory(), "share/cmake/Torch")
    pointers = [entry for entry in package_directories() if "\n" not in entry]
    files = {
        "nvcc_shim_torch.pth": "".join(f"{entry}\n" for entry in pointers)
        + f"import os; os.environ.setdefault('Torch_DIR', {cmake!a})\n",
        f"{info}/METADATA": f"Metadata-Version: 2.1\nName: torch\nVersion: {version}\n",
        f"{info}/WHEEL": "Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any\n",
    }
    files[f"{info}/RECORD"] = "".join(f"{name},,\n" for name in [*files, f"{info}/RECORD"])
    with zipfile.ZipFile(path, "w") as wheel:
        for name, text in files.items():
            wheel.writestr(name, text)
    return f"torch @ {path.as_uri()}"


if __name__ == "__main__":
    print(describe(sys.argv[1], sys.argv[2:]))
    if release := installed_torch():
        print(stand_in(sys.argv[1], release))
