"""A test machine with the real toolkits and PyTorch wheels that real/provision.sh has stored."""

import os
import re
import shutil
import subprocess
import zipfile
from pathlib import Path

from machine import ROOT, SITE, STORE, Machine, script, write

NEW_TORCH, OLD_TORCH = "2.7.1", "1.13.1"
STDLIB = Path(os.__file__).parent
# What pip, uv and conda need to reach their registries.
PASSED_ON = re.compile(r"PIP_|UV_|CONDA_|MAMBA_|SSL_|.*_CA_BUNDLE|.*_PROXY$", re.IGNORECASE)
HELLO = """\
#include <cstdio>
__global__ void kernel() {}
int main() { kernel<<<1, 1>>>(); std::printf("%d %d\\n", CUDART_VERSION, __GNUC__); }
"""


def stored(name):
    assert (STORE / name / ".complete").exists(), f"run tests/real/provision.sh {name}"
    return STORE / name


def toolkit_root(version):
    return stored("debian-11.8") / "usr" if version == "11.8" else stored(f"cuda-{version}")


def images(binary):
    """The machine code and PTX in a binary, such as {'sm_80', 'compute_80'}."""
    cuobjdump = toolkit_root("12.6") / "bin/cuobjdump"
    listing = subprocess.run([cuobjdump, "-lelf", "-lptx", binary], capture_output=True, text=True)
    found = re.findall(r"sm_(\w+)\.(cubin|ptx)", listing.stdout)
    return {("sm_" if kind == "cubin" else "compute_") + number for number, kind in found}


def dynamic_section(binary):
    return subprocess.run(["readelf", "-d", binary], capture_output=True, text=True).stdout


class RealMachine(Machine):
    """CUDA 13 is next on PATH, as on a machine whose system toolkit is newer than its PyTorch."""

    def __init__(self, folder, door_template):
        super().__init__(folder, door_template)
        self.env |= {name: value for name, value in os.environ.items() if PASSED_ON.match(name)}
        self.env.pop("CONDA_PREFIX", None)
        self.env |= {
            "PIP_CACHE_DIR": STORE / "pip-cache",
            "UV_CACHE_DIR": folder / "uv-cache",
            "UV_SYSTEM_CERTS": "1",
            "PYTHONPYCACHEPREFIX": STORE / "pycache",
            "TORCH_CUDA_ARCH_LIST": "8.0",
            "TORCH_EXTENSIONS_DIR": self.home / ".cache/torch_extensions",
            "MAX_JOBS": "2",
            "NVCC_SHIM_SOURCE": "conda",  # no test may ask NVIDIA's own server
        }
        self.system = self.install("13.0")
        self.next_on_path(self.system / "bin")

    def run(self, *words, seconds=900, **how):
        return super().run(*words, seconds=seconds, **how)

    def install(self, version):
        (self.toolkits / version).symlink_to(toolkit_root(version))
        return toolkit_root(version)

    def tool(self, name, package="tools"):
        (self.bin / name).symlink_to(stored(package) / "bin" / name)
        return self.bin / name

    def gcc_14_as(self, *names):
        for name in names:
            driver = (
                stored("gcc-14") / f"bin/x86_64-conda-linux-gnu-{'g++' if '++' in name else 'gcc'}"
            )
            script(self.bin / name, f'exec {driver} "$@"')

    def micromamba(self):
        """The real one, with a cache of packages that all tests share."""
        (self.bin / "micromamba").symlink_to(stored("micromamba") / "bin/micromamba")
        self.env["CONDA_PKGS_DIRS"] = STORE / "mamba/pkgs"

    def without_shim(self):
        return {"PATH": self.env["PATH"].replace(f"{self.door}/bin:", "")}

    def torch_venv(self, version=NEW_TORCH, name="venv"):
        """An environment of the test's own, whose packages are links into the store."""
        venv = self.venv(name)
        packages = stored(f"torch-{version}") / SITE
        for entry in packages.iterdir():
            (venv / SITE / entry.name).symlink_to(entry)
        # Collecting garbage takes a quarter of the life of a Python that imports PyTorch.
        write(
            venv / SITE / "no_gc.pth",
            "import atexit, gc; gc.disable(); atexit.register(gc.freeze)\n",
        )
        # Python files bytecode under the path that it imported by, and PyTorch's takes seconds.
        prefix = self.root / "pycache"
        self.env["PYTHONPYCACHEPREFIX"] = prefix
        for folder, same_as in [(venv / SITE, packages), (STORE, STORE), (STDLIB, STDLIB)]:
            link, shared = Path(f"{prefix}{folder}"), Path(f"{STORE}/pycache{same_as}")
            shared.mkdir(parents=True, exist_ok=True)
            link.parent.mkdir(parents=True, exist_ok=True)
            if not link.exists():
                link.symlink_to(shared)
        return venv

    def project(self, name="probe", git=False):
        folder = shutil.copytree(ROOT / "tests/real/extension", self.root / name)
        return self.commit(folder) if git else folder

    def commit(self, folder):
        identity = ["-c", "user.name=test", "-c", "user.email=test@example.invalid"]
        for command in (["init", "-q"], ["add", "."], [*identity, "commit", "-qm", "Add"]):
            self.run("git", *command, cwd=folder)
        return folder

    def isolated_project(self, torch=f"torch=={NEW_TORCH}+linked"):
        """A git URL whose build asks for PyTorch; by default a wheel that only points to the store."""
        name = f"torch-{NEW_TORCH}+linked"
        with zipfile.ZipFile(self.work / f"{name}-py3-none-any.whl", "w") as wheel:
            wheel.writestr("linked_torch.pth", f"{stored(f'torch-{NEW_TORCH}') / SITE}\n")
            wheel.writestr(
                f"{name}.dist-info/METADATA",
                f"Metadata-Version: 2.1\nName: torch\nVersion: {NEW_TORCH}+linked\n",
            )
            wheel.writestr(
                f"{name}.dist-info/WHEEL",
                "Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any\n",
            )
            wheel.writestr(f"{name}.dist-info/RECORD", "")
        self.env["PIP_FIND_LINKS"] = self.env["UV_FIND_LINKS"] = self.work
        folder = self.project()
        requires = f'requires = ["setuptools<80", "{torch}"]'
        write(
            folder / "pyproject.toml",
            f'[build-system]\n{requires}\nbuild-backend = "setuptools.build_meta"\n',
        )
        return f"git+file://{self.commit(folder)}"

    def pip_words(self, venv, source):
        options = ["--no-build-isolation", "--no-deps", "--force-reinstall", "--no-cache-dir"]
        return [venv / "bin/pip", "install", *options, source]

    def pip(self, venv, source, before=(), seconds=900, **how):
        return self.run(*before, *self.pip_words(venv, source), seconds=seconds, **how)

    def built_with(self, venv):
        """The CUDA versions that the installed probe's files saw, which must be one."""
        (module,) = (venv / SITE).glob("shim_probe*.so")
        # It finds the libraries that importing PyTorch, which takes seconds, would have loaded.
        libraries = ":".join(
            map(str, [venv / SITE / "torch/lib", *(venv / SITE).glob("nvidia/*/lib")])
        )
        ask = [venv / "bin/python", "-c", "import shim_probe; print(*shim_probe.versions())"]
        (version,) = set(self.run(*ask, LD_LIBRARY_PATH=libraries).stdout.split())
        assert f"libcudart.so.{version[:2]}" in dynamic_section(module)
        return f"{int(version) // 1000}.{int(version) % 1000 // 10}"

    def under_run(self, code):
        return self.shim("run", "--", "sh", "-c", code, seconds=600).stdout

    def hello(self):
        return write(self.work / "hello.cu", HELLO)
