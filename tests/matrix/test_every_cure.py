"""Every example in cures/, and cures in the company of locales, caches and rebuilds."""

import shutil

import pytest
from cure_cases import CURES, QUICK, all_cases, check, cures_in_journal
from machine import SITE, write
from real_machine import NEW_TORCH, stored


@pytest.mark.parametrize("case", [c for c in all_cases() if (c.file, c.line) not in QUICK], ids=str)
def test_a_source(real, case):
    check(real, case)


@pytest.mark.parametrize("language", ["de", "fr", "ru", "sv", "tr", "zh_CN"])
def test_a_gcc_that_speaks_another_language(real, language):
    real.env |= {"LC_ALL": "C.UTF-8", "LANGUAGE": language}
    torch = f"-I{stored(f'torch-{NEW_TORCH}') / SITE}/torch/include"
    real.install("12.6")
    write(real.work / "a.cpp", "#include <TH/THMath.h>\nuint32_t a; std::unique_ptr<int> b;\n")
    write(real.work / "typo.cpp", "#include <vector>\nstd::vectr<int> a;\n")
    run = ["run", "--cuda", "12.6", "--", "sh", "-c", '"$CXX" -c "$@"', "sh"]
    assert ": error: " not in real.shim(*run, "typo.cpp", status=1).stderr
    assert cures_in_journal(real) == set()
    real.shim(*run, torch, "a.cpp")
    assert cures_in_journal(real) == {"th-headers", "standard-include"}


def test_a_dependency_file_names_the_forced_header(real):
    shutil.copy(CURES / "thrust-names/example.cu", real.work / "a.cu")
    real.nvcc("-M", "a.cu", "-o", "before.d")
    real.nvcc("-MMD", "-MF", "a.d", "-c", "a.cu")
    assert "thrust_names.h" not in (real.work / "before.d").read_text()
    assert "cures/cuda/thrust_names.h" in (real.work / "a.d").read_text()


def test_two_files_that_share_a_type_get_one_standard(real):
    write(real.work / "pair.h", "struct Pair { char a[__cplusplus / 100 % 100]; };\nint size();\n")
    write(real.work / "a.cpp", '#include "pair.h"\nint size() { return sizeof(Pair); }\n')
    write(
        real.work / "b.cpp",
        '#include "pair.h"\n#include <thrust/version.h>\nint main() { return size() - sizeof(Pair); }\n',
    )
    write(
        real.work / "Makefile",
        f"CXXFLAGS = -std=c++14 -I{real.system}/targets/x86_64-linux/include/cccl\napp: a.o b.o\n\t$(CXX) $^ -o $@\n",
    )
    real.shim("run", "--", "make")
    real.run(real.work / "app")
    assert cures_in_journal(real) == {"standard"}


def test_cmake_tries_a_whole_project_and_gets_the_true_answer(real):
    write(real.work / "probe/a.cpp", "uint32_t a;\n")
    write(
        real.work / "probe/CMakeLists.txt",
        "cmake_minimum_required(VERSION 3.20)\nset(CMAKE_CXX_COMPILER_FORCED 1)\nproject(probe CXX)\nadd_library(a a.cpp)\n",
    )
    write(
        real.work / "CMakeLists.txt",
        "cmake_minimum_required(VERSION 3.20)\nproject(outer CXX)\ntry_compile(WORKS ${CMAKE_BINARY_DIR}/probe ${CMAKE_SOURCE_DIR}/probe probe)\nmessage(STATUS works=${WORKS})\n",
    )
    real.tool("cmake")
    assert "works=FALSE" in real.shim("run", "--", "cmake", "-B", "build").stdout
    real.shim("run", "--", "cmake", "--build", "build/probe")
    assert cures_in_journal(real) == {"standard-include"}


def test_a_cache_keeps_the_cured_object(real):
    real.tool("ccache", "caches")
    real.env["NVCC_SHIM_LAUNCHER"] = "ccache"
    write(real.work / "a.cu", "uint32_t a;\n")
    for _ in range(2):
        real.nvcc("-c", "a.cu", "-o", "a.o")
    counts = dict(line.split() for line in real.run("ccache", "--print-stats").stdout.splitlines())
    assert int(counts["direct_cache_hit"]) + int(counts["preprocessed_cache_hit"]) == 1


def test_a_program_named_like_a_header_is_not_included(real):
    write(real.work / "vector.cu", "std::vector<int> a(3); int main() { return a.size() - 3; }\n")
    for _ in range(2):
        real.nvcc("vector.cu", "-o", "vector")
    real.run(real.work / "vector")
