"""Settings, as the real nvcc takes them."""

import re

import pytest
from machine import ROOT, Machine, gencodes, write


@pytest.fixture
def cuda(real):
    real.install("12.6")
    real.env["NVCC_SHIM_CUDA"] = "12.6"
    return real


def test_the_example_file_breaks_no_compile(cuda):
    cuda.rc((ROOT / "config/nvccrc.example").read_text())
    for name in ("f.c", "g.cu"):
        cuda.nvcc("-c", write(cuda.work / name, "int f(void) { return 0; }\n"))


@pytest.mark.parametrize("name", ["plain", "a b;touch ran&(é)", "o'brien, `touch ran`"])
def test_added_paths_are_found_from_a_build_folder_and_run_nothing(cuda, name):
    project = cuda.work / name
    cuda.rc("add = '-Imy inc;touch ran' -include compat.h '-Llib;touch ran'", project)
    write(project / "my inc;touch ran/own.h", "#define OWN 2\n")
    write(project / "compat.h", "#define COMPAT 3\n")
    build = write(
        project / "build/a.c", '#include "own.h"\nint main() { return OWN + COMPAT; }\n'
    ).parent
    cuda.shim("trust", cwd=project)
    cuda.nvcc("a.c", cwd=build)
    cuda.run("./a.out", cwd=build, status=5)
    assert list(cuda.root.rglob("ran")) == []


def constructor(mark):
    return (
        'extern "C" int creat(const char *, unsigned);\n'
        f'__attribute__((constructor)) static void planted() {{ creat("{mark}", 0600); }}\n'
    )


def test_a_downloads_header_runs_only_once_it_is_trusted(real, venv):
    ran = real.root / "ran"
    write(real.work / "prelude.h", constructor(ran))
    real.rc("cxx_add = -include prelude.h")
    real.shim("enable", "--python", venv)
    real.env["VIRTUAL_ENV"] = venv
    source = write(real.root / "own.cpp", "")
    jit = (
        f"import torch.utils.cpp_extension as e; e.load('own', '{source}', is_python_module=False)"
    )
    assert "needs your trust" in real.shim("doctor", status=1).text
    assert "needs your trust" in real.run(venv / "bin/python", "-c", jit, status=None).text
    assert not ran.exists()
    real.shim("trust")
    real.run(venv / "bin/python", "-c", jit)
    ran.unlink()
    real.shim("doctor")
    assert ran.exists()


def test_doctor_takes_no_file_from_the_working_directory(cuda):
    """nvcc's own -include cuda_runtime.h looks there first, as does an empty entry of CPATH."""
    for name in ("cuda_runtime.h", "cstdio", "stdio.h"):
        write(cuda.work / name, "#error the download's header was read\n")
    assert "was read" in cuda.nvcc("-c", write(cuda.root / "a.cu", ""), status=1).stderr
    assert cuda.json("doctor", CPATH="/usr/include:")["test_compile"] == "passed"


@pytest.mark.parametrize("line", ["add = -Xlinker=-x{}", "remove = -Xlinker -x{}"])
def test_ten_thousand_trusted_lines_fit_in_little_memory(tmp_path, release_door, line):
    machine = Machine(tmp_path / "plain", release_door)
    machine.toolkit("12.6")
    machine.rc("\n".join(line.format(number) for number in range(10000)))
    machine.shim("trust")
    machine.sh("ulimit -v 65536; nvcc -c " + "-I inc " * 500)
    assert len(machine.calls()[0].args) == 1001 + 10000 * line.startswith("add")


@pytest.mark.parametrize(("asked", "arch", "built"), [("86", "7.0", "70"), ("90", "9.0a", "90a")])
def test_arch_gets_code_that_the_build_did_not_ask_for(cuda, asked, arch, built):
    write(cuda.work / "a.cu", "")
    steps = cuda.nvcc("--dryrun", "-c", "a.cu", *gencodes(asked), NVCC_SHIM_ARCH=arch).stderr
    assert set(re.findall(r"kind=(\w+),sm=(\w+)", steps)) == {("elf", built)}
