"""Every example in cures/, and cures in the company of locales, caches and rebuilds."""

import shutil

import pytest
from cure_cases import CURES, all_cases, check, cures_in_journal
from machine import SITE, write
from real_machine import NEW_TORCH, stored


@pytest.mark.parametrize("case", all_cases(), ids=str)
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
