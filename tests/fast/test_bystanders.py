"""The user's own compiler wrappers, and other installs of the shim, go on working."""

import os
import shutil
from pathlib import Path

import pytest
from machine import SITE, Machine, script, write
from releases import COMMITS, released_door, upgrade

MAKEFILE = "all:\n\t@$(CXX) -arch=sm_80 --expt-extended-lambda -Xcompiler -fPIC -c a.cu\n"
FLAGS = ["-arch=sm_80", "--expt-extended-lambda", "-Xcompiler", "-fPIC", "-c", "a.cu"]
# As Kokkos' does, the first fails on g++'s options. The second hands g++ all but CUDA.
WRAPPERS = {
    "nvcc only": 'case "$*" in *.cu*) exec nvcc -DWRAPPED "$@" ;; esac; exit 1',
    "both": 'case "$*" in *.cu*) exec nvcc -DWRAPPED "$@" ;; esac; exec g++ "$@"',
}


@pytest.fixture
def compilers(machine):
    """The usual gcc is too new for the toolkit, and another suits."""
    make = shutil.which("make")
    machine.only_fake_compilers()
    (machine.bin / "make").symlink_to(make)
    machine.toolkit("12.4")
    for name in ("gcc", "g++", "c++"):
        machine.compiler(name, 14)
    machine.compiler("gcc-12", 12)
    machine.compiler("g++-12", 12)


def under_run(machine, code, **how):
    return machine.shim("run", "--", "sh", "-c", code, **how).stdout.strip()


@pytest.mark.parametrize("wrapper", WRAPPERS)
@pytest.mark.parametrize(
    "cxx", ["nvcc_wrapper", "hipcc", "./tools/g++", "env A=1 nvcc_wrapper", "sh tools/g++"]
)
def test_a_wrapper_that_takes_nvccs_options_runs(machine, compilers, wrapper, cxx):
    for path in (machine.bin / "nvcc_wrapper", machine.bin / "hipcc", machine.work / "tools/g++"):
        script(path, WRAPPERS[wrapper])
    write(machine.work / "Makefile", MAKEFILE)
    machine.run("make", CXX=cxx)
    assert "CXX is now" not in machine.shim("run", "--", "make", CXX=cxx).stderr
    bare, wrapped = machine.calls()
    assert bare.args == wrapped.args and bare.args[:7] == ["-DWRAPPED", *FLAGS]


def test_a_named_host_compiler_goes_to_the_nvcc_behind_such_a_wrapper(machine, compilers):
    script(machine.bin / "nvcc_wrapper", WRAPPERS["nvcc only"])
    other = machine.compiler("g++-11", 11)
    under_run(machine, "$CXX -c a.cu", CXX="nvcc_wrapper", NVCC_SHIM_HOST_COMPILER=other)
    assert machine.calls()[0].args == ["-DWRAPPED", "-c", "a.cu", "-ccbin", str(other)]


@pytest.mark.parametrize("name", ["mpicxx", "mpic++", "CC", "afl-g++", "amdclang++"])
def test_a_wrapper_of_a_compiler_that_is_too_new_runs_behind_the_driver(machine, compilers, name):
    script(machine.bin / name, 'case $1 in -c) echo "wrapped $*" ;; *) exec g++ "$@" ;; esac')
    said = under_run(machine, "$CXX -c a.cpp", CXX=name, NVCC_SHIM_CXX_ADD="-DA")
    assert said == "wrapped -c a.cpp -DA"


def test_a_wrapper_that_the_build_has_yet_to_make_stays(machine, compilers):
    assert under_run(machine, "echo $CXX", CXX="out/wrapper") == "out/wrapper"


def test_a_wrapper_in_cc_stays_when_cxx_is_replaced(machine, compilers):
    script(machine.bin / "mpicc", 'exec gcc "$@"')
    assert under_run(machine, "echo $CC ${CXX##*/}", CC="mpicc") == "mpicc g++-12"


@pytest.mark.parametrize(
    "name", ["g++", "c++", "g++-14", "x86_64-conda-linux-gnu-c++", "x86_64-redhat-linux-g++"]
)
def test_a_compiler_itself_is_still_replaced(machine, compilers, name):
    machine.compiler(name, 14)
    said = under_run(machine, "echo $CC ${CXX##*/}", CXX=name, CC="gcc")
    assert said == f"{machine.bin}/gcc-12 g++-12"


@pytest.mark.parametrize(("cxx", "name"), [(None, "g++"), ("c++", "c++"), ("g++", "g++")])
def test_the_driver_has_the_name_that_inductor_would_have_judged(machine, compilers, cxx, name):
    for each in ("c++", "g++"):
        machine.compiler(each, 12)
    assert under_run(machine, "echo ${CXX##*/}", CXX=cxx) == name


@pytest.mark.parametrize("before", [":", "nvcc -c a.cu"])
def test_tritons_own_cuda_headers_stay_under_run(machine, compilers, before):
    venv = machine.venv(cuda="12.4", activate=True)
    # With this setuptools the shim stands in front of CC, which Triton runs.
    write(venv / SITE / "setuptools/_distutils/sysconfig.py", "compiler_so")
    own = venv / SITE / "triton/backends/nvidia/include"
    write(own / "cuda_runtime_api.h", "#define CUDART_VERSION  13000\n")
    script(machine.bin / "my-cc", 'case $1 in *.c) echo "$*" ;; *) exec gcc "$@" ;; esac')
    words = f"cuda_utils.c -O3 -shared -fPIC -o cuda_utils.so -I{own}"
    code = f"import os; os.system('{before}; echo $CC; $CC {words}')"
    job = write(machine.work / "train.py", code)
    said = machine.shim("run", "--", "python", job, CC="my-cc").stdout.splitlines()
    assert "/views/" in said[0] and said[1:] == [words]


@pytest.fixture(params=COMMITS)
def old(request, tmp_path):
    machine = Machine(tmp_path.resolve() / "old", released_door(request.param))
    machine.toolkit("12.6")
    return machine


def view_of(machine):
    return Path(under_run(machine, "nvcc -c a.cu && echo $CUDA_HOME"))


def holds_nvcc_of(view, machine):
    return (view / "bin/nvcc").read_bytes() == (machine.door / "bin/nvcc").read_bytes()


@pytest.mark.parametrize("old_is_first", [True, False])
@pytest.mark.parametrize("installed_last", ["old", "new"])
def test_two_installs_share_the_state_directory(machine, old, old_is_first, installed_last):
    machine.env |= {name: old.env[name] for name in ("NVCC_SHIM_HOME", "NVCC_SHIM_SEARCH")}
    os.utime((machine if installed_last == "old" else old).door / "bin/nvcc", (1000, 1000))
    order = [old, machine] if old_is_first else [machine, old]
    views = {each: view_of(each) for each in order * 2}
    assert holds_nvcc_of(views[machine], machine) and holds_nvcc_of(views[old], old)
    assert len(old.calls()) == 4


def test_an_upgrade_leaves_the_programs_of_another_install_alone(machine, tmp_path):
    old = Machine(tmp_path.resolve() / "old", released_door("0.2.0"))
    old.toolkit("12.6")
    view = view_of(old)
    machine.env |= {name: old.env[name] for name in ("NVCC_SHIM_HOME", "NVCC_SHIM_SEARCH")}
    view_of(machine)
    assert holds_nvcc_of(view, old)
    shutil.rmtree(old.door)
    os.utime(machine.door / "bin/nvcc", (2000, 2000))
    view_of(machine)
    assert holds_nvcc_of(view, machine)


def test_a_view_follows_the_upgrade_of_a_wheel_whichever_of_its_commands_is_used(machine):
    machine.toolkit("12.6")
    venv = machine.venv()
    package = venv / SITE / "nvcc_shim/bin"

    def install(door):
        shutil.copytree(door / "bin", package, dirs_exist_ok=True, ignore=lambda *_: ["nvlink"])
        shutil.copy(door / "bin/nvcc-shim", venv / "bin")

    def view(folder):
        run = [folder / "nvcc-shim", "run", "--", "printenv", "CUDA_HOME"]
        return Path(machine.run(*run).stdout.strip())

    install(released_door("0.2.0"))
    stored = view(venv / "bin")
    install(machine.door)
    assert view(package) == view(venv / "bin") != stored and holds_nvcc_of(stored, machine)


def test_a_view_that_a_cmake_cache_names_follows_an_upgrade(old):
    view = view_of(old)
    upgrade(old)
    assert view_of(old) != view and holds_nvcc_of(view, old)
    old.run(view / "bin/nvcc", "-c", "a.cu")
    assert old.calls()[-1].root.name == "cuda-12.6" and (view / "lib64/libcudart.so.12").exists()
