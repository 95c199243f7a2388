"""The examples in cures/, and how to hold the shim to them. See docs/adding-a-cure.md."""

import os
import re
import shutil
from typing import NamedTuple

from machine import HALF_MACROS, ROOT, SITE, write
from real_machine import stored

CURES = ROOT / "cures"
CUDA_OF_TORCH = {None: "12.6", "1.13.1": "11.8", "2.7.1": "12.6", "2.16.0": "13.0"}
# `make test` runs these, and the matrix all others.
QUICK = {
    ("standard-include/example.cu", "CUDA=12.6 nvcc"),
    ("standard/example.pytorch.cpp", "TORCH=2.7.1 c++ -std=c++14"),
    ("pytorch-macros/example.cpp", "TORCH=2.7.1 c++ -lc10"),
}


class Case(NamedTuple):
    file: str
    kind: str
    line: str

    @property
    def row(self):
        return self.file.split("/")[0]

    def __str__(self):
        return f"{self.file}:{self.line}".replace(" ", "_")


def all_cases(kinds="build|fails"):
    return [
        Case(str(source.relative_to(CURES)), kind, line)
        for source in sorted(CURES.glob("*/example.*"))
        for kind, line in re.findall(rf"^// ({kinds}): (.*)", source.read_text(), re.M)
    ]


def table(machine):
    """The rows of `help cures`, as (cures, advice); each row is (name, message, cause, fix)."""
    row = r"^(\S+)\n  message: (.*)\n  cause:   (.*)\n  fix:     (.*)"
    halves = machine.shim("help", "cures").stdout.split("\nExplained: ")
    return [re.findall(row, half, re.M) for half in halves]


def cures_in_journal(machine):
    return set(re.findall(r" \[([\w+-]+)\]; lasting fix", machine.shim("log", "--all").stdout))


def check(real, case):
    project = real.root / "project"
    write(project / "setup.py", "")
    write(project / "include/answer.h", "#define ANSWER 42\n")
    write(project / "include/config.h", "#define CONFIG 1\n")
    write(project / "other/config.h", "#define CONFIG 2\n")
    source = write(project / "src" / case.file, (CURES / case.file).read_text())
    words = case.line.replace("HALF_MACROS", " ".join(HALF_MACROS))
    words = words.replace("PROJECT", str(project)).split()
    wants = {}
    while "=" in words[0]:
        wants.update([words.pop(0).split("=")])
    driver, *flags = words
    torch = wants.get("TORCH")
    cuda = wants.get("CUDA", CUDA_OF_TORCH[torch])
    if cuda != "13.0":
        real.install(cuda)
    if wants.get("CXX") == "gcc-14":  # it has a sysroot of its own, so /usr/local cannot help it
        real.gcc_14_as("g++")
        wants["CXX"] = "g++"
    real.env["CXX"] = wants.get("CXX", "g++")

    libraries = [flag for flag in flags if flag.startswith("-l")]
    flags = [flag for flag in flags if flag not in libraries]
    if "-lcuda" in libraries:  # only this toolkit was stored with the driver's stub
        shutil.copy(stored("cuda-12.6") / "lib/stubs/libcuda.so", project)
        flags += [f"-L{project}"]
    if torch:
        site = stored(f"torch-{torch}") / SITE
        real.env["VIRTUAL_ENV"] = real.torch_venv(torch)
        flags += [f"-I{site}/torch/include", f"-L{site}/torch/lib"]
        folders = [site / "torch/lib", *site.glob("nvidia/*/lib")]
        real.env["LD_LIBRARY_PATH"] = ":".join(map(str, folders))
    # The CUDA root under `run` already has CCCL's and the wheels' headers.
    include = "" if "NO_CUDA_INCLUDE" in wants else '-I"$CUDA_HOME/include"'
    compiler = f'"$CXX" {include}' if driver == "c++" else "nvcc"
    run = ["run", "--cuda", cuda, "--", "sh", "-c", f'{compiler} "$@"', "sh"]
    result = real.shim(*run, *flags, source, *libraries, "-o", "program", status=None, seconds=900)

    others = {wants["AFTER"]} if "AFTER" in wants else set()
    if case.kind == "fails":
        (cause,) = [row[2] for row in table(real)[1] if row[0] == case.row]
        assert result.returncode != 0 and f"nvcc-shim: hint: {cause};" in result.stderr
        assert cures_in_journal(real) == others
        return
    assert result.returncode == 0, result.text[-4000:]
    assert cures_in_journal(real) == (others | {case.row} if case.kind == "build" else set())
    ((needs_gpu, expected),) = re.findall(r"^// prints( on a GPU)?: (.*)", source.read_text(), re.M)
    if not needs_gpu:
        assert real.run(real.work / "program").stdout == expected + "\n"
    elif folder := os.environ.get("GPU_PROGRAMS"):  # for tests/oracles/on_gpu.sh
        name = f"{case.row}.{case.kind}.{cuda}"
        write(ROOT / folder / f"{name}.expected", expected + "\n")
        shutil.copy(real.work / "program", ROOT / folder / name)
