"""
Build directories that release 0.2.0 left, after an upgrade in place.
test_releases.py has the rest of what it stored.
"""

import os
import re

import pytest
from machine import Machine, script, torch_include, write
from releases import released_door, upgrade

# Both compilers write into an object the release that made it, and a link joins the objects.
OUTPUT = 'for word; do [ "$last" != -o ] || out=$word; last=$word; done'
NVCC = f'{OUTPUT}; cat "${{0%/bin/*}}/include/cuda_runtime_api.h" >"$out"'
CXX = f"""{OUTPUT}
case "$*" in *host.cpp*) ;; *) exec g++ "$@" ;; esac
for word; do case $word in -I*) cat "${{word#-I}}/cuda_runtime_api.h" && break ;; esac; done >"$out"
"""
MAKEFILE = """\
CUDA_HOME ?= {door}
binary: a.o b.o host.o vendor.o
\tcat $^ >$@
%.o: %.cu
\tnvcc -I$(CUDA_HOME)/include -c $< -o $@
%.o: %.cpp
\t$(CXX) -I$(CUDA_HOME)/include -c $< -o $@
%.o: %.c
\techo compiled again >$@
"""
# As setuptools without ninja: it compiles all or nothing, by the time of the module.
SETUP = """\
import os, pathlib, subprocess
root, module = os.environ.get("CUDA_HOME", "{door}"), pathlib.Path("build/lib.linux/pkg/_C.so")
subprocess.run([root + "/bin/nvcc", "--version"], check=True)
sources = ["a.cu", "b.cu", "host.cpp"]
if not module.exists() or module.stat().st_mtime < max(map(os.path.getmtime, sources)):
    objects = [f"build/temp.linux/{{source}}.o" for source in sources]
    for folder in (module.parent, "build/temp.linux"):
        os.makedirs(folder, exist_ok=True)
    for source, output in zip(sources, objects):
        compiler = root + "/bin/nvcc" if source.endswith(".cu") else os.environ["CXX"]
        flags = [f"-I{{root}}/include", "{torch}", "-DTORCH_EXTENSION_NAME=_C"]
        subprocess.run([compiler, *flags, "-c", source, "-o", output], check=True)
    module.write_text("".join(open(name).read() for name in [*objects, "vendor.o"]))
pathlib.Path("binary").write_text(module.read_text())
"""
WAYS = {
    "make under run": "nvcc-shim run --cuda {release} -- make",
    "make by PATH": "nvcc-shim door --cuda {release} && make",
    "setuptools under run": "nvcc-shim run -- ../{release}/bin/python {release}/setup.py",
    "setuptools by PATH": "../{release}/bin/python {release}/setup.py",
}


def state(path):
    return path.read_bytes(), path.stat().st_mtime_ns


def releases_in(machine):
    return re.findall(r"CUDART_VERSION +(\d+)", (machine.work / "binary").read_text())


@pytest.fixture(params=WAYS)
def way(request):
    return WAYS[request.param]


@pytest.fixture
def kept(tmp_path, way):
    """A directory that 0.2.0 has built for CUDA 12.6, under today's release."""
    machine = Machine(tmp_path.resolve() / "m", released_door("0.2.0"))
    machine.env |= {"FAKE_NVCC": NVCC, "CXX": script(machine.bin / "my++", CXX)}
    for release in ("12.6", "13.0"):
        machine.toolkit(release)
        torch = torch_include(machine.venv(release, cuda=release))
        write(machine.work / release / "setup.py", SETUP.format(door=machine.door, torch=torch))
    write(machine.work / "Makefile", MAKEFILE.format(door=machine.door))
    for time, name in enumerate(["a.cu", "b.cu", "host.cpp", "vendor.c", "vendor.o"], 1000):
        os.utime(write(machine.work / name, f"{name}\n"), (time, time))
    machine.sh(way.format(release="12.6"))
    assert releases_in(machine) == ["12060"] * 3
    upgrade(machine)
    return machine


def test_with_the_same_toolkit_nothing_is_rebuilt(kept, way):
    before = {path: state(path) for path in kept.work.rglob("*.*o")}
    kept.sh(way.format(release="12.6"))
    assert len(kept.calls()) == 2 and {path: state(path) for path in before} == before


@pytest.mark.parametrize("is_edited", [False, True])
def test_with_another_toolkit_nothing_is_mixed_and_a_prebuilt_object_is_untouched(
    kept, way, is_edited
):
    if is_edited:
        (kept.work / "a.cu").touch()
    prebuilt = state(kept.work / "vendor.o")
    kept.sh(way.format(release="13.0"))
    assert releases_in(kept) == ["13000"] * 3
    assert state(kept.work / "vendor.o") == prebuilt
    assert (kept.work / "binary").read_text().endswith("vendor.o\n")


def test_an_object_that_was_dropped_in_after_the_build_is_untouched_too(kept, way):
    prebuilt = state(write(kept.work / "vendor.o", "a newer vendor.o\n"))
    kept.sh(way.format(release="13.0"))
    assert releases_in(kept) == ["13000"] * 3 and state(kept.work / "vendor.o") == prebuilt
