"""Real installers with no index: a PyTorch and packages that only say what they were built with."""

import json
import shutil
import tarfile
import zipfile

from machine import SITE, fake_torch, write
from real_machine import stored

PIPS = ["oldest", "middle", "newest"]
INSTALLED, NEWER, NEWEST = "2.7.1", "2.8.0", "9.0.0"
CUDA_OF = {INSTALLED: "12.6", NEWER: "12.8", NEWEST: "13.0"}
TORCH_CUDA = """\
def is_available(): return False
def device_count(): return 0
def get_device_capability(device=None): raise RuntimeError("Found no NVIDIA driver")
get_device_properties = get_device_capability
def own_opinion(): return is_available()
"""
# What a setup.py here does in place of compiling.
WITNESS = """
import importlib, json, os, sys
torch = sys.modules.get("torch")
seen = dict(globals().get("seen", {}), torch=torch and torch.__version__, words=sys.argv[1:])
if torch:
    CUDA_HOME = importlib.import_module("torch.utils.cpp_extension").CUDA_HOME
    seen["cuda"] = CUDA_HOME and os.path.realpath(CUDA_HOME + "/.nvcc").split("/")[-3][5:]
seen["stamp"] = os.urandom(8).hex()
"""
# A backend that needs no setuptools, which takes seconds to install and to import.
BACKEND = """\
import json, os, runpy, zipfile
def build_wheel(directory, config_settings=None, metadata_directory=None):
    seen, name = runpy.run_path(os.path.abspath("setup.py"))["seen"], {name!r}
    info = name + "-1.0.dist-info/"
    files = {{
        name + "/seen.json": json.dumps(seen),
        name + "/_C.so.txt": "",
        info + "METADATA": "Metadata-Version: 2.1\\nName: %s\\nVersion: 1.0\\n" % name + {needs!r},
        info + "WHEEL": "Wheel-Version: 1.0\\nRoot-Is-Purelib: true\\nTag: py3-none-any\\n",
    }}
    files[info + "RECORD"] = "".join(path + ",,\\n" for path in [*files, info + "RECORD"])
    with zipfile.ZipFile(directory + "/" + name + "-1.0-py3-none-any.whl", "w") as wheel:
        for path, text in files.items():
            wheel.writestr(path, text)
    return name + "-1.0-py3-none-any.whl"
def get_requires_for_build_wheel(config_settings=None):
    runpy.run_path(os.path.abspath("setup.py"))
    return []
build_editable = build_wheel
"""
WITH_SETUPTOOLS = """
os.makedirs({name!r}, exist_ok=True)
json.dump(seen, open({name!r} + "/seen.json", "w"))
sys.argv = [word for word in sys.argv if not word.endswith("_ext") or word == "build_ext"]
import setuptools
setuptools.setup(name={name!r}, version="1.0", packages=[{name!r}], package_data={{"": ["*.json"]}})
"""


class Shop:
    """A machine with a virtual environment, and a directory of packages that stands for an index."""

    def __init__(self, machine, installer, torch=INSTALLED):
        self.machine, self.installer, self.index = machine, installer, machine.root / "index"
        self.index.mkdir()
        for wheel in (stored("wheelhouse") / "wheels").iterdir():
            (self.index / wheel.name).symlink_to(wheel)
        for release in CUDA_OF.values():
            machine.toolkit(release)
        for version in CUDA_OF:
            self.publish_torch(version)
        self.venv = machine.venv("work/.venv", activate=True)
        (self.venv / SITE / "pip").symlink_to(
            stored("wheelhouse") / (installer if installer in PIPS else "newest") / "pip"
        )
        (machine.bin / "uv").symlink_to(stored("tools") / "bin/uv")
        machine.env |= {
            "PIP_NO_INDEX": "1",
            "PIP_FIND_LINKS": self.index,
            "PIP_DISABLE_PIP_VERSION_CHECK": "1",
            "UV_FIND_LINKS": self.index,
            "UV_OFFLINE": "1",
            "NVCC_SHIM_HOST_COMPILER": "keep",
        }
        if torch:
            self.put_torch(torch)

    def publish_torch(self, version):
        site = self.machine.root / f"torch-{version}"
        torch = fake_torch(site, CUDA_OF[version])
        write(torch / "version.py", f"__version__ = '{version}'\ncuda = '{CUDA_OF[version]}'\n")
        write(torch / "__init__.py", "from .version import __version__\nfrom . import cuda\n")
        write(torch / "cuda.py", TORCH_CUDA)
        info = site / f"torch-{version}.dist-info"
        write(info / "METADATA", f"Metadata-Version: 2.1\nName: torch\nVersion: {version}\n")
        write(info / "WHEEL", "Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any\n")
        write(info / "RECORD", "")
        names = [path.relative_to(site) for path in site.rglob("*") if path.is_file()]
        write(info / "RECORD", "".join(f"{name},,\n" for name in names))
        with zipfile.ZipFile(self.index / f"torch-{version}-py3-none-any.whl", "w") as wheel:
            for name in names:
                wheel.write(site / name, name)

    def put_torch(self, version):
        for old in (self.venv / SITE).glob("torch*"):
            shutil.rmtree(old)
        shutil.copytree(
            self.machine.root / f"torch-{version}", self.venv / SITE, dirs_exist_ok=True
        )

    def package(self, name, script="import torch", requires=(), needs=(), setuptools=False):
        directory = self.machine.root / "packages" / name
        ending = WITH_SETUPTOOLS.format(name=name) if setuptools else ""
        write(directory / "setup.py", script + WITNESS + ending)
        if not setuptools:
            needs = "".join(f"Requires-Dist: {need}\n" for need in needs)
            write(directory / "own.py", BACKEND.format(name=name, needs=needs))
        backend = '"setuptools.build_meta"' if setuptools else '"own"\nbackend-path = ["."]'
        if requires is not None:
            listed = json.dumps([*requires, *["setuptools"] * setuptools])
            write(
                directory / "pyproject.toml",
                f"[build-system]\nrequires = {listed}\nbuild-backend = {backend}\n",
            )
        return directory

    def publish(self, directory):
        with tarfile.open(self.index / f"{directory.name}-1.0.tar.gz", "w:gz") as archive:
            archive.add(directory, f"{directory.name}-1.0")
        return directory.name

    def words(self, verb="install"):
        return ["uv", "pip", verb] if self.installer == "uv" else ["pip", verb]

    def install(self, *words, **how):
        return self.machine.shim("run", "--", *self.words(), *words, **how)

    def seen(self, name):
        return json.loads((self.venv / SITE / name / "seen.json").read_text())

    def built_with(self, name):
        return self.seen(name)["torch"], self.seen(name).get("cuda")

    def forget(self, *names):
        for name in names:
            for path in (self.venv / SITE).glob(f"{name}*"):
                shutil.rmtree(path)

    def leftovers(self):
        return [*self.machine.state.glob("scratch/*"), *self.machine.root.glob("tmp/nvcc-shim*")]

    def put_setuptools(self):
        (wheel,) = self.index.glob("setuptools-[7-9]*")
        zipfile.ZipFile(wheel).extractall(self.venv / SITE)
