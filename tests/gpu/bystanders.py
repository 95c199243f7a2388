"""
Runs training_job.py with the import hook and without it, side by side and with empty caches. Every
program that Triton and Inductor start must get the same command and the same environment.

Needs PyTorch, a toolkit and an NVIDIA GPU: `make test-gpu`. With --cpu it needs no GPU, and CI
runs that half. Nothing is installed into this Python's environment.
"""

import argparse
import contextlib
import json
import os
import re
import shlex
import signal
import subprocess
import sys
import tempfile
import time
import venv
from pathlib import Path

HERE = Path(__file__).resolve().parent
# What differs from one run to the next: temporary names, and the keys of caches.
PASSING_NAMES = [
    (r"/tmp\w{8}(?![a-zA-Z0-9])", "/TEMPORARY"),
    (r"/[a-z0-9]{2}/[a-z0-9]{50,}|[a-zA-Z0-9]{50,}", "/KEY"),
]
ADDRESS_VARIABLE = "_TORCHINDUCTOR_PYOBJECT_TENSOR_DATA_PTR"
# For each stage, a part of each command that it must have run.
EXPECTED = {
    "triton_kernel": ["cuda_utils.c", "--gpu-name"],
    "gpu_graph": ["--gpu-name"],
    "cpu_graph": ["-fno-tree-loop-vectorize"],
    "cuda_options": ["-I"],
}


def start(directory, options, has_hook):
    """In an environment of its own, which borrows this Python's packages."""
    venv.create(directory / "venv", symlinks=True)
    python = directory / "venv/bin/python"
    site = directory / "venv/lib/python{}.{}/site-packages".format(*sys.version_info)
    (site / "borrowed.pth").write_text("\n".join(sys.path[1:]))
    if has_hook:
        subprocess.run([options.shim.resolve(), "enable", "--python", python], check=True)
    names = "TMPDIR TORCH_EXTENSIONS_DIR TORCHINDUCTOR_CACHE_DIR TRITON_CACHE_DIR NVCC_SHIM_HOME"
    for name in names.split():
        (directory / name).mkdir()
    variables = {
        **os.environ,
        **{name: str(directory / name) for name in names.split()},
        "PATH": f"{os.environ['PATH']}:{Path(sys.executable).parent}",
        "PYTHONHASHSEED": "0",
        "TORCHINDUCTOR_COMPILE_THREADS": "1",  # so that the job itself starts every compiler
        "NVCC_SHIM_ADD": "-DTHROUGH_SHIM=1",
        "NVCC_SHIM_CXX_ADD": "-DTHROUGH_SHIM=1",
    }
    with open(directory / "output", "w") as output:
        return subprocess.Popen(
            [python, HERE / "training_job.py", *["--cpu"] * options.cpu],
            cwd=directory,
            env=variables,
            stdin=subprocess.DEVNULL,
            stdout=output,
            stderr=output,
            start_new_session=True,
        )


def finish(job, directory, deadline):
    """Returns its status, and for each stage that it finished what it reported."""
    with contextlib.suppress(subprocess.TimeoutExpired):
        job.wait(max(deadline - time.monotonic(), 0))
    if job.poll() is None:
        os.killpg(job.pid, signal.SIGKILL)
    if job.wait():
        print(f"The job {directory.name} ended with status {job.returncode}:")
        print((directory / "output").read_text(errors="replace")[-2000:])
    report = directory / "report.jsonl"
    text = report.read_text().replace(str(directory), "JOB") if report.exists() else ""
    for pattern, name in PASSING_NAMES:
        text = re.sub(pattern, name, text)
    stages, entries = {}, []
    for entry in map(json.loads, text.splitlines()):
        entry.get("variables", {}).pop(ADDRESS_VARIABLE, None)
        if "stage" in entry:
            print(f"{directory.name}: {entry['stage']} took {entry['seconds']:.1f} s")
            stages[entry["stage"]], entries = entries, []
        else:
            entries.append(entry)
    return job.returncode, stages


def compare(stage, hooked, plain):
    """Prints the commands, and returns what is wrong. Values of variables may be secrets."""
    print(f"\n{stage}:")
    hooked, plain = (sorted(each, key=lambda entry: entry["command"]) for each in (hooked, plain))
    lines, plain_lines = ([shlex.join(e["command"]) for e in each] for each in (hooked, plain))
    for line in dict.fromkeys(lines + plain_lines):
        counts = f"{lines.count(line)} with, {plain_lines.count(line)} without"
        print(f"  {counts}: {line}")
    faults = [f"no command has {part}" for part in EXPECTED[stage] if part not in str(lines)]
    if lines != plain_lines:
        faults.append("the commands differ")
    differing = {
        name
        for one, other in zip(hooked, plain)
        for name, _ in one["variables"].items() ^ other["variables"].items()
    }
    if differing:
        faults.append(f"these variables differ: {' '.join(sorted(differing))}")
    return [f"{stage}: {fault}" for fault in faults]


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("shim", type=Path, help="an installed or built nvcc-shim")
    parser.add_argument("--cpu", action="store_true", help="leave out what needs a GPU")
    parser.add_argument("--seconds", type=float, default=600, help="then compare what is done")
    options = parser.parse_args()
    deadline = time.monotonic() + options.seconds
    with tempfile.TemporaryDirectory() as root:
        sides = [Path(root).resolve() / name for name in ("hooked", "plain")]
        jobs = [start(side, options, side.name == "hooked") for side in sides]
        (status, hooked), (plain_status, plain) = map(finish, jobs, sides, [deadline] * 2)
    faults = ["a job failed"] if status or plain_status else []
    routes = [
        (each.pop("extension", []) or [{}])[0].get("through_shim") for each in (hooked, plain)
    ]
    print(f"\nThe extension went through the shim: {routes[0]} with the hook, {routes[1]} without")
    if routes != [{"nvcc": 1, "c++": 1}, {"nvcc": 0, "c++": 0}]:
        faults.append("the hook, and nothing else, should lead the extension to the shim")
    for stage in hooked:
        faults += compare(stage, hooked[stage], plain.get(stage, []))
    if faults:
        sys.exit("\n".join(["\nFAILED", *faults]))
    count = sum(map(len, hooked.values()))
    print(f"\nPASSED: {count} commands and their environments are the same with the hook")


if __name__ == "__main__":
    main()
