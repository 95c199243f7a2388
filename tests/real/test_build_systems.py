import re

import pytest
from machine import SITE, write
from real_machine import dynamic_section, images, stored

CMAKE = """\
cmake_minimum_required(VERSION 3.18)
project(hello CXX)
enable_language(CUDA)
find_package(CUDAToolkit REQUIRED)
find_package(Torch REQUIRED)
message(STATUS "used: ${CMAKE_CUDA_COMPILER} ${CUDAToolkit_INCLUDE_DIRS} ${CUDA_INCLUDE_DIRS} ${CUDA_cudart_LIBRARY}")
add_executable(hello hello.cu host.cpp)
set_target_properties(hello PROPERTIES CUDA_SEPARABLE_COMPILATION ON CUDA_ARCHITECTURES "35;80")
target_link_libraries(hello CUDA::cudart)
"""
MESON = """\
project('hello', 'cuda', 'cpp')
executable('hello', 'hello.cu', 'host.cpp', cuda_args: '-arch=sm_35', dependencies: dependency('cuda'))
"""
MAKEFILE = """\
NVCC = $(CUDA_HOME)/bin/nvcc -gencode arch=compute_35,code=[sm_35,compute_35] -gencode arch=compute_80,code=sm_80
hello:
\t$(NVCC) -rdc=true -c hello.cu
\t$(NVCC) -dlink hello.o -o device.o
\tg++ -I$(CUDA_HOME)/include host.cpp hello.o device.o -L$(CUDA_HOME)/lib64 -Wl,-rpath,$(CUDA_HOME)/lib64 -lcudart -lcuda -o hello
"""


@pytest.fixture
def project(real):
    real.install("12.6")
    real.hello()
    write(
        real.work / "host.cpp",
        "#include <cuda_runtime_api.h>\n#include <cusparse.h>\nstatic_assert(CUDART_VERSION == 12060);\n",
    )
    real.env |= {
        "CUDA_HOME": real.system,
        "CUDA_PATH": real.system,
        "VIRTUAL_ENV": real.torch_venv(),
    }


def under_run(real, code):
    return real.shim("run", "--", "sh", "-c", code, seconds=600).stdout


@pytest.mark.parametrize("cmake", ["system", "newest"])
def test_cmake(real, project, cmake):
    if cmake == "newest":
        real.tool("cmake")
    write(real.work / "CMakeLists.txt", CMAKE)
    torch = real.env["VIRTUAL_ENV"] / SITE / "torch"
    out = under_run(
        real, f"cmake -B build -G Ninja -DCMAKE_PREFIX_PATH={torch} && cmake --build build"
    )
    (view,) = real.state.glob("views/cuda-12.6-*")
    used = re.split("[ ;]", re.search("used: (.*)", out)[1])
    assert len(used) >= 4 and [path for path in used if not path.startswith(str(view))] == []
    assert real.run("build/hello").stdout.split()[0] == "12060"
    assert "libcudart.so.12" in dynamic_section(real.work / "build/hello")


def test_cmake_by_path_alone_follows_a_pin(real):
    real.install("12.6")
    real.rc("cuda = 12.6")
    real.hello()
    write(
        real.work / "CMakeLists.txt",
        "cmake_minimum_required(VERSION 3.18)\nproject(hello CUDA)\nadd_executable(hello hello.cu)\n",
    )
    real.sh("cmake -B build -G Ninja -DCMAKE_CUDA_ARCHITECTURES=35 && cmake --build build")
    assert real.run("build/hello").stdout.split()[0] == "12060"


def test_meson(real, project):
    real.tool("meson")
    real.tool("ccache", "caches")
    write(real.work / "meson.build", MESON)
    under_run(real, "meson setup build && meson compile -C build")
    assert real.run("build/hello").stdout.split()[0] == "12060"


def test_a_makefile_with_separate_compilation_and_the_driver_stub(real, project):
    write(real.work / "Makefile", MAKEFILE)
    under_run(real, "make")
    assert real.run("./hello").stdout.split()[0] == "12060"
    assert "sm_80" in images(real.work / "hello") and "stubs" not in dynamic_section(
        real.work / "hello"
    )


def test_one_file_serves_cuda_13_and_12_6(real):
    real.install("12.6")
    real.rc("[cuda 13]\nadd = -static-global-template-stub=false")
    for version in ("12.6", "13.0"):
        said = real.nvcc("-c", real.hello(), NVCC_SHIM_CUDA=version).stderr
        assert ("template-stub" in said) == (version == "13.0")


@pytest.mark.parametrize("name", ["pypi-cuda-13", "debian-11.8"])
def test_layouts_whose_view_must_make_up_for_something(real, name):
    root = stored(name) / (f"{SITE}/nvidia/cu13" if name == "pypi-cuda-13" else "usr")
    real.env["NVCC_SHIM_CUDA"] = root
    real.nvcc(real.hello())
    version = real.run("./a.out").stdout.split()[0]
    write(
        real.work / "host.cpp",
        f"#include <cstdlib>\n#include <cuda_runtime.h>\nint main() {{ return CUDART_VERSION != {version}; }}",
    )
    under_run(
        real,
        "g++ -isystem $CUDA_HOME/include host.cpp -L$CUDA_HOME/lib64 -lcudart && ./a.out && nvcc hello.cu",
    )
    top = re.search(r"TOP=(.*)", real.shim("run", "nvcc", "--dryrun", "hello.cu").stderr)[1]
    assert top.startswith(str(real.state / "views")) and version in ("13000", "11080")


def test_a_command_that_needs_nothing_gives_the_same_bytes(real):
    (real.work / "link").mkdir()
    (real.work / "link/nvcc").symlink_to(real.system / "bin/nvcc")
    real.next_on_path(real.work / "link")
    for words in (["--version"], ["-ptx", "-o", "-", real.hello()], ["--no-such-flag"], []):
        direct, shimmed = (
            real.run(real.system / "bin/nvcc", *words, status=None),
            real.nvcc(*words, status=None),
        )
        assert (shimmed.returncode, shimmed.stdout, shimmed.stderr) == (
            direct.returncode,
            direct.stdout,
            direct.stderr,
        )


def test_doctor_is_content_and_its_test_compile_is_real(real):
    real.install("12.6")
    report = real.json("doctor", VIRTUAL_ENV=real.torch_venv())
    assert (report["findings"], report["test_compile"], report["toolkit"]["version"]) == (
        [],
        "passed",
        "12.6",
    )
    assert (
        real.json("doctor", status=1, NVCC_APPEND_FLAGS="-include missing.h")["test_compile"]
        == "failed"
    )
