"""Prints what the shim costs and saves, as ratios within one run: calls, retry, builds, cold, check."""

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
import time
from pathlib import Path

from machine import HALF_MACROS, PYTHON, ROOT, SITE, gencodes, install_door, script, write
from real_machine import NEW_TORCH, RealMachine, stored

HERE = ROOT / "tests/bench"
PACKAGE = "causal-conv1d==1.5.2"
VLLM = "vllm==0.10.1.1"  # the last for the stored PyTorch
ONE_GPU = "8.0"


def report(what, figure, bound=""):
    print(f"  {what:<66} {figure:>12}  {bound}", flush=True)


def static_program(source, output):
    output.unlink(missing_ok=True)
    flags = ["-O2", "-static", '-DIDLE_RELEASE="12.6"']
    subprocess.run(["cc", *flags, HERE / source, "-o", output], check=True)
    return output


def idle_toolkits(machine, folder, count):
    """The one that matches sorts last, which is the most work for a search."""
    others = ["11.7", "11.8", "12.0", "12.1", "12.2", "12.4", "13.0"]
    for index in range(count):
        release = "12.6" if index == count - 1 else others[index % len(others)]
        root = machine.toolkit(release, folder / f"toolkit-{index}")
    return static_program("nothing.c", root / "bin/nvcc")


def shared_arguments(venv, cuda_root):
    include = venv / SITE / "torch/include"
    folders = [include, include / "torch/csrc/api/include", cuda_root / "include"]
    return [
        *[f"-I{folder}" for folder in [*folders, venv / "include", "/usr/include/python3.11"]],
        *['-DPYBIND11_COMPILER_TYPE="_gcc"', '-DPYBIND11_STDLIB="_libstdcpp"'],
        *['-DPYBIND11_BUILD_ABI="_cxxabi1016"', "-DTORCH_EXTENSION_NAME=kernel"],
        *["-DTORCH_API_INCLUDE_EXTENSION_H", "-D_GLIBCXX_USE_CXX11_ABI=1", "-std=c++17"],
    ]


def nvcc_arguments(venv, cuda_root, targets="35 80 90+PTX"):
    """What PyTorch 2.7.1 passes for one .cu file; by default with a target that CUDA 12 lacks."""
    return [
        *["--generate-dependencies-with-compile", "--dependency-output", "kernel.o.d"],
        *["-c", "-c", "kernel.cu", "-o", "kernel.o", *HALF_MACROS, "--expt-relaxed-constexpr"],
        *["--compiler-options", "'-fPIC'", "-O3", *gencodes(targets)],
        *shared_arguments(venv, cuda_root),
    ]


def cxx_arguments(venv, cuda_root):
    return [
        *["-MMD", "-MF", "module.o.d", "-Wsign-compare", "-DNDEBUG", "-g", "-fwrapv", "-O2"],
        *["-Wall", "-fPIC", "-c", "-c", "module.cpp", "-o", "module.o"],
        *shared_arguments(venv, cuda_root),
    ]


def median_times(machine, commands, before=(), rounds=20, runs=20):
    """Each command's processor time, then each one's elapsed time.

    hyperfine times them in turn, many times over, so that drift hits all alike.
    """
    options = ["-N", "--warmup=2", f"--runs={runs}", *[shlex.join(map(str, c)) for c in commands]]
    exports = [machine.root / f"times-{index}.json" for index in range(rounds)]
    code = "".join(
        shlex.join(["hyperfine", f"--export-json={e}", *options]) + "\n" for e in exports
    )
    # One script, so that all the calls belong to one build.
    machine.run(*before, "sh", "-e", write(machine.root / "rounds.sh", code))
    by_command = list(zip(*(json.loads(export.read_text())["results"] for export in exports)))
    return (
        [statistics.median(one["user"] + one["system"] for one in own) for own in by_command],
        [statistics.median(time for one in own for time in one["times"]) for own in by_command],
    )


def instructions(machine, *words, **env):
    out = f"--callgrind-out-file={machine.root}/callgrind"
    result = machine.run("valgrind", "--tool=callgrind", out, *words, **env)
    # The first total is that of the child, up to its exec; the last is the shim's.
    return int(re.findall(r"Collected : (\d+)", result.stderr)[-1])


def system_calls(machine, *words):
    machine.run("strace", "-o", machine.root / "trace", *words)
    return len((machine.root / "trace").read_text().splitlines()) - 1


def report_added(machine, title, front, compiler, arguments, before=(), bound="under 3"):
    commands = [[*program, *arguments] for program in ([compiler], front)]
    (alone, behind), _ = median_times(machine, commands, before)
    report(f"{title}: {behind / alone:.1f}x its time", f"{(behind - alone) * 1e3:.1f} ms", bound)


def bench_calls(machine):
    nothing = idle_toolkits(machine, machine.root / "eight", 8)
    machine.env["NVCC_SHIM_SEARCH"] = machine.root / "eight"
    venv = machine.torch_venv()
    machine.shim("door", "--cuda", "12.6")
    nvcc, arguments = machine.door / "bin/nvcc", nvcc_arguments(venv, machine.door)
    assert "sm_35" in machine.nvcc(*arguments).stderr
    idle_cxx = static_program("nothing.c", machine.bin / "g++")
    run = ["env", f"CXX={idle_cxx}", "nvcc-shim", "run", "--python", venv, "--"]
    view, cxx = map(Path, machine.run(*run, "printenv", "CUDA_HOME", "CXX").stdout.splitlines())
    assert cxx != idle_cxx

    print("The processor time that a warm call adds to a do-nothing compiler")
    report_added(machine, "nvcc by PATH", [nvcc], nothing, arguments)
    report_added(
        machine, "nvcc under run", [view / "bin/nvcc"], nothing, nvcc_arguments(venv, view), run
    )
    as_asked, cxx_words = ["env", "NVCC_SHIM_SPEED=off", *run], cxx_arguments(venv, view)
    report_added(machine, "$CXX under run, speed = off", [cxx], idle_cxx, cxx_words, as_asked)
    report_added(machine, "$CXX under run, in steps", [cxx], idle_cxx, cxx_words, run, bound="")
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
    # Only a call that does not name the door has to search.
    searching = nvcc_arguments(venv, machine.work)
    for title, words in [("through the door", arguments), ("searching them all", searching)]:
        counts = []
        for folder in ("eight", "eighty"):
            machine.nvcc(*words, NVCC_SHIM_SEARCH=machine.root / folder)
            search = {"NVCC_SHIM_SEARCH": machine.root / folder}
            counts.append(instructions(machine, nvcc, *words, **search))
        report(f"80 toolkits against 8, {title}", f"{counts[1] / counts[0]:.2f}x", "at most 11")
    report("toolkits run that did not match, in all of the above", len(machine.probes()), "none")

    for index in range(100):
        machine.nvcc(*arguments, cwd=write(machine.root / f"projects/{index}/kernel.cu", "").parent)
    report_added(machine, "nvcc by PATH, with 100 more projects", [nvcc], nothing, arguments)

    print("The import hook, in a Python that does not import PyTorch")
    plain, hooked = machine.venv("plain"), machine.venv("hooked")
    machine.shim("enable", "--python", hooked)
    starts = [[venv / "bin/python", "-c", "pass"] for venv in (plain, hooked)]
    _, (without, with_hook) = median_times(machine, starts, runs=3)
    report(
        f"added to a start of {without * 1e3:.1f} ms",
        f"{(with_hook - without) * 1e3:.2f} ms",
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
    machine.env["NVCC_SHIM_SPEED"] = "off"
    print("A half-macro retry: a file that includes torch/extension.h, and needs all four gone")
    source = (ROOT / "tests/real/extension/needs_no_macros.cu").read_text()
    write(machine.work / "kernel.cu", "#include <torch/extension.h>\n" + source)
    python_headers = f"-I{PYTHON.parent.parent}/include/{PYTHON.name}"
    arguments = nvcc_arguments(venv, machine.door, "80")
    machine.shim("door", "--cuda", "12.6")

    def compile_with(mode):
        words = [*arguments, python_headers]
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
    machine.env |= {"CAUSAL_CONV1D_FORCE_BUILD": "TRUE", "NVCC_SHIM_SPEED": "off"}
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


def bench_cold(machine):
    # PyTorch would take the front door for its CUDA root, and the bare builds too would be fast.
    machine.env["CUDA_HOME"] = toolkit = machine.install("12.6")
    machine.next_on_path(toolkit / "bin")
    machine.tool("ccache", "caches")
    own = {name: value for name, value in os.environ.items() if name.startswith("BENCH_")}
    python = machine.torch_venv() / "bin/python"
    subprocess.run([python, HERE / "cold.py"], env=machine.environ(own), check=True)


def bench_check(machine):
    venv, store = machine.venv(activate=True), stored(f"torch-{NEW_TORCH}") / SITE
    linked = [*store.glob("*torch*"), *store.glob("nvidia*"), store / "cusparselt"]
    names = [path.name.split("-")[0] for path in linked if path.suffix == ".dist-info"]
    excluded = write(machine.root / "excluded", "\n".join(names))
    machine.run(machine.tool("uv"), "pip", "install", "--excludes", excluded, VLLM, "bitsandbytes")
    for path in linked:
        (venv / SITE / path.name).symlink_to(path)
    packages = len(list((venv / SITE).glob("*.dist-info")))
    extensions = machine.json("check")["extensions"]
    print(f"check, with {VLLM}: {packages} packages, of which {len(extensions)} are extensions")

    def elapsed():
        start = time.monotonic()
        machine.shim("check")
        return time.monotonic() - start

    report(
        "elapsed, median of 5", f"{statistics.median(elapsed() for _ in range(5)):.2f} s", "under 3"
    )
    report("processor time", f"{timed(elapsed):.2f} s")
    os.sync()
    for path in venv.rglob("*"):
        if path.is_file():
            with path.open() as file:
                os.posix_fadvise(file.fileno(), 0, 0, os.POSIX_FADV_DONTNEED)
    report(
        "elapsed, with the files of all but PyTorch out of memory", f"{elapsed():.2f} s", "under 3"
    )


def main():
    parts = {
        "calls": bench_calls,
        "retry": bench_retry,
        "builds": bench_builds,
        "cold": bench_cold,
        "check": bench_check,
    }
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
