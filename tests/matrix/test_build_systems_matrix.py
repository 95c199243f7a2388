import re

import pytest
from machine import SITE, write
from real_machine import dynamic_section, stored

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


@pytest.mark.parametrize("cmake", ["system", "newest"])
def test_cmake(real, native_project, cmake):
    if cmake == "newest":
        real.tool("cmake")
    write(real.work / "CMakeLists.txt", CMAKE)
    torch = real.env["VIRTUAL_ENV"] / SITE / "torch"
    out = real.under_run(
        f"cmake -B build -G Ninja -DCMAKE_PREFIX_PATH={torch} && cmake --build build"
    )
    (view,) = real.state.glob("installs/*/views/cuda-12.6-*")
    used = re.split("[ ;]", re.search("used: (.*)", out)[1])
    assert len(used) >= 4 and [path for path in used if not path.startswith(str(view))] == []
    assert real.run("build/hello").stdout.split()[0] == "12060"
    assert "libcudart.so.12" in dynamic_section(real.work / "build/hello")


def test_meson(real, native_project):
    real.tool("meson")
    real.tool("ccache", "caches")
    write(real.work / "meson.build", MESON)
    real.under_run("meson setup build && meson compile -C build")
    assert real.run("build/hello").stdout.split()[0] == "12060"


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
    real.under_run(
        "g++ -isystem $CUDA_HOME/include host.cpp -L$CUDA_HOME/lib64 -lcudart && ./a.out && nvcc hello.cu",
    )
    top = re.search(r"TOP=(.*)", real.shim("run", "nvcc", "--dryrun", "hello.cu").stderr)[1]
    assert top.startswith(str(real.state / "installs")) and version in ("13000", "11080")
