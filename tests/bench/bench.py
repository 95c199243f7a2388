"""Prints what the shim costs and saves, as ratios within one run. Arguments: calls, retry, builds."""

import json
import os
import re
import resource
import shlex
import shutil
import statistics
import subprocess
import sys
import tempfile
from pathlib import Path

from machine import HALF_MACROS, PYTHON, ROOT, SITE, gencodes, install_door, script, write
from real_machine import RealMachine, stored

HERE = ROOT / "tests/bench"
PACKAGE = "causal-conv1d==1.5.2"
ONE_GPU = "8.0"


def report(what, figure, bound=""):
    print(f"  {what:<66} {figure:>12}  {bound}", flush=True)


def static_program(source, output, definition):
    output.unlink(missing_ok=True)
    subprocess.run(["cc", "-O2", "-static", definition, HERE / source, "-o", output], check=True)
    return output


def idle_toolkits(machine, folder, count):
    """The one that matches sorts last, which is the most work for a search."""
    others = ["11.7", "11.8", "12.0", "12.1", "12.2", "12.4", "13.0"]
    for index in range(count):
        release = "12.6" if index == count - 1 else others[index % len(others)]
        root = machine.toolkit(release, folder / f"toolkit-{index}")
    return static_program("nothing.c", root / "bin/nvcc", '-DRELEASE="12.6"')


def pytorch_arguments(machine, venv):
    """What PyTorch 2.7.1 passes for one .cu file, with one target that CUDA 12 lacks."""
    include = venv / SITE / "torch/include"
    folders = [include, include / "torch/csrc/api/include", machine.door / "include"]
    return [
        *["--generate-dependencies-with-compile", "--dependency-output", "kernel.o.d"],
        *[f"-I{folder}" for folder in [*folders, venv / "include", "/usr/include/python3.11"]],
        *["-c", "-c", "kernel.cu", "-o", "kernel.o", *HALF_MACROS, "--expt-relaxed-constexpr"],
        *["--compiler-options", "'-fPIC'", "-O3", "-DTORCH_API_INCLUDE_EXTENSION_H"],
        *['-DPYBIND11_COMPILER_TYPE="_gcc"', '-DPYBIND11_STDLIB="_libstdcpp"'],
        *['-DPYBIND11_BUILD_ABI="_cxxabi1016"', "-DTORCH_EXTENSION_NAME=kernel"],
        *["-D_GLIBCXX_USE_CXX11_ABI=1", *gencodes("35 80 90+PTX"), "-std=c++17"],
    ]


def median_times(machine, commands, rounds=150, runs=20):
    """hyperfine times each command in turn, many times over, so that drift hits all alike."""
    times = [[] for _ in commands]
    export = machine.root / "times.json"
    lines = [shlex.join(map(str, command)) for command in commands]
    for _ in range(rounds):
        options = ["-N", "--warmup=2", f"--runs={runs}", f"--export-json={export}"]
        machine.run("hyperfine", *options, *lines, CCACHE_DISABLE=1)
        for own, result in zip(times, json.loads(export.read_text())["results"]):
            own += result["times"]
    return [statistics.median(own) for own in times]


def instructions(machine, *words, **env):
    out = f"--callgrind-out-file={machine.root}/callgrind"
    result = machine.run("valgrind", "--tool=callgrind", out, *words, **env)
    # The first total is that of the child, up to its exec; the last is the shim's.
    return int(re.findall(r"Collected : (\d+)", result.stderr)[-1])


def system_calls(machine, *words):
    machine.run("strace", "-o", machine.root / "trace", *words)
    return len((machine.root / "trace").read_text().splitlines()) - 1


def bench_calls(machine):
    nothing = idle_toolkits(machine, machine.root / "eight", 8)
    machine.env["NVCC_SHIM_SEARCH"] = machine.root / "eight"
    venv = machine.torch_venv()
    machine.shim("door", "--cuda", "12.6")
    nvcc, arguments = machine.door / "bin/nvcc", pytorch_arguments(machine, venv)
    only_exec = static_program("only_exec.c", machine.bin / "only-exec", f'-DCOMPILER="{nothing}"')
    assert "sm_35" in machine.nvcc(*arguments).stderr

    print("A warm call: PyTorch's command line, 8 toolkits, one repair, a do-nothing compiler")
    ccache = [stored("caches") / "bin/ccache", nothing]
    floor, shim, cache = median_times(
        machine, [[only_exec, *arguments], [nvcc, *arguments], [*ccache, *arguments]]
    )
    report("a static program that only execs, median", f"{floor * 1e6:.0f} us")
    report("the shim against it", f"{shim / floor:.2f}x", "at most 1.4")
    report("CCACHE_DISABLE=1 ccache against it", f"{cache / floor:.2f}x", "more than the shim")
    report("system calls of the shim", system_calls(machine, nvcc, *arguments))
    peak = machine.run("/usr/bin/time", "-f%M", nvcc, *arguments).stderr.split()[-1]
    report("peak memory", f"{int(peak) / 1024:.2f} MB", "under 2")

    print("Growth, in instructions")
    filler = [f"-DNAME_{n}=1" if n % 2 else f"-I/include/{n}" for n in range(10_000)]
    few, many = (
        instructions(machine, nvcc, *arguments, *filler[: count - len(arguments)])
        for count in (1_000, 10_000)
    )
    report("10,000 arguments against 1,000", f"{many / few:.2f}x", "at most 11")
    idle_toolkits(machine, machine.root / "eighty", 80)
    for title, env in [("warm", {}), ("searching them all", {"NVCC_SHIM_VERBOSE": 2})]:
        counts = []
        for folder in ("eight", "eighty"):
            machine.nvcc(*arguments, NVCC_SHIM_SEARCH=machine.root / folder)
            search = {"NVCC_SHIM_SEARCH": machine.root / folder}
            counts.append(instructions(machine, nvcc, *arguments, **search, **env))
        report(f"80 toolkits against 8, {title}", f"{counts[1] / counts[0]:.2f}x", "at most 11")
    report("toolkits run that did not match, in all of the above", len(machine.probes()), "none")

    print("The import hook, in a Python that does not import PyTorch")
    plain, hooked = machine.venv("plain"), machine.venv("hooked")
    machine.shim("enable", "--python", hooked)
    starts = [[venv / "bin/python", "-c", "pass"] for venv in (plain, hooked)]
    without, with_hook = median_times(machine, starts, runs=3)
    report(
        f"added to a start of {without * 1e3:.1f} ms",
        f"{(with_hook - without) * 1e3:.2f} ms",
        "under 1",
    )


def timed(action):
    """Processor time, which depends neither on the number of cores nor on other load."""
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    action()
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    return after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime


def bench_retry(machine):
    machine.install("12.6")
    venv = machine.torch_venv()
    print("A half-macro retry: a file that includes torch/extension.h, and needs all four gone")
    source = (ROOT / "tests/real/extension/needs_no_macros.cu").read_text()
    write(machine.work / "kernel.cu", "#include <torch/extension.h>\n" + source)
    python_headers = f"-I{PYTHON.parent.parent}/include/{PYTHON.name}"
    arguments = [a for a in pytorch_arguments(machine, venv) if not a.startswith("-gencode")]
    machine.shim("door", "--cuda", "12.6")

    def compile_with(mode):
        words = [*arguments, python_headers, "-arch=sm_80"]
        return timed(lambda: machine.nvcc(*words, NVCC_SHIM_HALF_MACROS=mode, seconds=900))

    direct, retried = compile_with("drop"), compile_with("auto")
    report(f"three tries against one of {direct:.0f} s", f"{retried / direct:.2f}x")


def own_time(machine, records):
    """An upper bound: the build's calls again, from cold, whole, with a compiler that is idle."""
    idle_toolkits(machine, machine.root / "idle", 8)
    env = {"NVCC_SHIM_SEARCH": machine.root / "idle", "NVCC_SHIM_HOME": machine.root / "cold"}
    calls = [["--version"], ["-V"], *[record["args"] for record in records]]
    code = "; ".join(shlex.join(["nvcc", *call]) for call in calls)
    return timed(lambda: machine.shim("run", "--cuda", "12.6", "--", "sh", "-c", code, **env))


def bench_builds(machine):
    machine.install("12.6")
    venv = machine.torch_venv()
    machine.tool("ccache", "caches")
    machine.env["CAUSAL_CONV1D_FORCE_BUILD"] = "TRUE"
    machine.env["PYTORCH_NVCC"] = script(
        machine.bin / "timed", f'exec {PYTHON} {HERE}/timed_nvcc.py "$@"'
    )
    sdist = machine.root / "sdist"
    options = ["--no-build-isolation", "--no-deps", "--no-binary=:all:", "-d", sdist]
    machine.shim("run", "--", venv / "bin/pip", "download", *options, PACKAGE)

    def install(**env):
        record = write(machine.root / "record", "")
        run = [machine.door / "bin/nvcc-shim", "run", "--"]
        seconds = timed(
            lambda: machine.pip(venv, *sdist.iterdir(), run, 7200, BENCH_RECORD=record, **env)
        )
        return seconds, [json.loads(line) for line in record.read_text().splitlines()]

    whole, records = install()
    targets = sum(argument == "-gencode" for argument in records[0]["args"])
    print(f"{PACKAGE}: {len(records)} .cu files, {targets} targets, {whole:.0f} processor seconds")
    report(
        "the shim's own share of that", f"{own_time(machine, records) / whole:.4%}", "under 0.1%"
    )
    narrow, narrow_records = install(NVCC_SHIM_ARCH=ONE_GPU, NVCC_SHIM_LAUNCHER="ccache")
    ratio = sum(r["seconds"] for r in records) / sum(r["seconds"] for r in narrow_records)
    report(f"arch = {ONE_GPU}: .cu files faster", f"{ratio:.2f}x", "at least 4")
    report(f"arch = {ONE_GPU}: whole install faster, with ccache cold", f"{whole / narrow:.2f}x")
    cached, _ = install(NVCC_SHIM_ARCH=ONE_GPU, NVCC_SHIM_LAUNCHER="ccache")
    report("ccache warm: whole install faster than that", f"{narrow / cached:.2f}x", "at least 5")


def main():
    parts = {"calls": bench_calls, "retry": bench_retry, "builds": bench_builds}
    model = re.search(r"model name\s*: (.*)", Path("/proc/cpuinfo").read_text())
    print(f"{os.cpu_count()} cores of {model[1] if model else os.uname().machine}")
    folder = Path(tempfile.mkdtemp())
    try:
        for name in sys.argv[1:] or parts:
            parts[name](RealMachine(folder / name, install_door(folder / "door")))
    finally:
        shutil.rmtree(folder)


if __name__ == "__main__":
    main()
