"""Cold installs of published extensions: what `headers = lean` saves, and what `memory` holds.

It builds with the PyTorch of the Python that runs it. BENCH_SDISTS names a folder of sdists, and
any that it lacks is downloaded. BENCH_SECONDS ends the large builds that long after the start.
"""

import contextlib
import difflib
import json
import os
import re
import shutil
import signal
import subprocess
import sys
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor, wait
from pathlib import Path

import torch

HERE = Path(__file__).resolve().parent
RUN = [HERE.parents[1] / "build/bin/nvcc-shim", "run", "--"]
PIP = [sys.executable, "-m", "pip"]
PIP_OPTIONS = ["--no-build-isolation", "--no-deps", "--ignore-requires-python"]
RECIPE = {"NVCC_SHIM_HEADERS": "lean", "NVCC_SHIM_ARCH": "native", "NVCC_SHIM_CXX_REMOVE": "-g"}
LARGE_PACKAGE = "gsplat==1.3.0"  # many sdists turn ninja off, and so compile one file at a time
DEADLINE = time.monotonic() + float(os.environ.get("BENCH_SECONDS", "inf"))
SECONDS_TO_PEAK = 80

# requirement: the module with its kernels, and a call of them
PACKAGES = {
    "spatial-correlation-sampler==0.5.0": ("spatial_correlation_sampler_backend", "forward(r(2, 8, 20, 20), r(2, 8, 20, 20), 1, 1, 5, 5, 0, 0, 1, 1, 1, 1, 1, 1)"),
    "torch-discounted-cumsum==1.1.0": ("torch_discounted_cumsum_cuda", "discounted_cumsum_right_cuda(r(8, 500), r(8))"),
    "torch-linear-assignment==0.0.6": ("_backend", "batch_linear_assignment(r(8, 30, 40))"),
    "gsplat==0.1.11": ("csrc", "compute_cov2d_bounds(500, r(500, 3) + 2 * torch.eye(2).cuda().flatten()[[0, 1, 3]])"),
    "nerfacc==0.5.3": ("csrc", "inclusive_sum(n.cumsum(0) - n, n, r(1000), False, False)[None]"),
    "chamferdist==1.0.3": ("_C", "knn_points_idx(r(2, 500, 3), r(2, 500, 3), n, n, 4, -1)"),
}  # fmt: skip

# By the module's file, since the packages' own dependencies are not installed.
CALL = """\
import importlib.util as util, sys, torch
module = util.module_from_spec(util.spec_from_file_location(*sys.argv[1:3]))
module.__loader__.exec_module(module)
torch.manual_seed(0)
r = lambda *shape: torch.rand(*shape).cuda()
n = torch.tensor([500, 500]).cuda()
results = list(eval("module." + sys.argv[3]))
assert all(result.any() for result in results)
print([result.tolist() for result in results])
"""
LIBRARY_SYMBOL = re.compile(
    r"_Z[A-Z]*?(S[tabsiod]|3c10|2at|5torch|6caffe2|8pybind11|9__gnu_cxx|3ska|3fmt)"
    r"|_ZnwmPv$|_ZdlPvS_$"  # placement new and delete, from <new>
    r"|_ZT[IS]A\d+_c$"  # the typeinfo of a string literal
)
# nvcc makes the names of a file's private things from its path.
PATH_HASH = re.compile(r"(?<=_GLOBAL__N__)[0-9a-f]{8}|(?<=_INTERNAL_)[0-9a-f]{8}")


def report(what, figure, bound=""):
    print(f"  {what:<66} {figure:>12}  {bound}", flush=True)


def output_of(*words, **how):
    return subprocess.run(words, check=True, stdout=subprocess.PIPE, text=True, **how).stdout


def sdist(requirement, folder):
    pattern = re.sub("[-_]", "[-_]", requirement).replace("==", "-") + ".tar.gz"
    if not any(folder.glob(pattern)):
        options = [*PIP_OPTIONS, "--no-binary=:all:", "-d", folder]
        output_of(*RUN, *PIP, "download", *options, requirement)
    return next(folder.glob(pattern))


def resident_pages(session):
    pages = {}
    for stat in Path("/proc").glob("[0-9]*/stat"):
        with contextlib.suppress(OSError):
            fields = stat.read_text().rpartition(")")[2].split()
            if int(fields[3]) == session:
                pages[int(stat.parent.name)] = int(fields[21])
    return pages


class Install:
    """One `pip install` under `nvcc-shim run`, with a state folder of its own."""

    def __init__(self, source, folder, settings, deadline=float("inf")):
        self.folder, self.gigabytes, self.stopped = folder, 0, False
        (folder / "tmp").mkdir(parents=True)
        launcher, record, log = folder / "timed", folder / "record", folder / "log"
        launcher.write_text(f"#!{sys.executable} -IS\n{(HERE / 'timed_compiler.py').read_text()}")
        launcher.chmod(0o755)
        record.touch()
        own = {"NVCC_SHIM_HOME": folder / "state", "NVCC_SHIM_LAUNCHER": launcher}
        own |= {"NVCC_SHIM_MEMORY": "off", "BENCH_RECORD": record, "TMPDIR": folder / "tmp"}
        options = [*PIP_OPTIONS, "--no-index", "--no-cache-dir"]
        with log.open("w") as file:
            process = subprocess.Popen(
                [*RUN, *PIP, "install", *options, "--target", folder / "site", source],
                env=os.environ | own | settings,
                stdout=file,
                stderr=file,
                start_new_session=True,
            )
        self.watch(process, deadline)
        self.log = log.read_text()
        self.tries = [json.loads(line) for line in record.read_text().splitlines()]

    def watch(self, process, deadline):
        start = time.monotonic()
        while not (ended := os.wait4(process.pid, os.WNOHANG))[0]:
            pages = resident_pages(process.pid)
            size = sum(pages.values()) * os.sysconf("SC_PAGE_SIZE") / 2**30
            self.gigabytes = max(self.gigabytes, size)
            self.stopped = time.monotonic() > deadline
            for pid in pages if self.stopped else ():
                with contextlib.suppress(ProcessLookupError):
                    os.kill(pid, signal.SIGKILL)
            time.sleep(0.5)
        self.elapsed = time.monotonic() - start
        self.failed = ended[1] != 0 and not self.stopped
        self.seconds = ended[2].ru_utime + ended[2].ru_stime

    def cost(self, source):
        """Seconds, those of the shim and of failed tries included, and gigabytes."""
        tries = [one for one in self.tries if one["source"] == source]
        seconds = sum(one["seconds"] for one in tries) + tries[-1]["shim_seconds"]
        return seconds, max(one["gigabytes"] for one in tries)

    def last_lean_tries(self):
        return {one["source"]: one for one in self.tries if one["lean"]}.values()

    def module(self, name):
        (path,) = (self.folder / "site").rglob(f"{name}.*so")
        return path


def listing_of(*words):
    return PATH_HASH.sub("", output_of(*words))


def machine_code(module):
    listing = listing_of("cuobjdump", "--dump-sass", module)
    functions = re.findall(r"Function : .*?\n\s*\.{8,}\n", listing, re.DOTALL)
    if not functions:
        raise RuntimeError(f"{module} holds no machine code")
    return "".join(sorted(functions)).splitlines()


def own_symbols(module):
    """Without the weak copies of inline functions and templates from PyTorch and libstdc++."""
    rows = [line.split() for line in listing_of("nm", "-D", "--defined-only", module).splitlines()]
    return sorted(
        name for _, kind, name in rows if kind not in "WVu" or not LIBRARY_SYMBOL.match(name)
    )


def report_same(what, whole, lean):
    report(what, "same" if whole == lean else "DIFFERENT", "same")
    for line in list(difflib.unified_diff(whole, lean, n=0, lineterm=""))[2:12]:
        print("   ", line[:200])
    return whole == lean


def compare_times(requirement, whole, lean):
    print(f"{requirement}: {whole.seconds:.0f} processor seconds")
    for one in lean.last_lean_tries():
        (before, big), (after, small) = whole.cost(one["source"]), lean.cost(one["source"])
        sizes = f"{before:.1f} to {after:.1f} s, {big:.1f} to {small:.1f} GB"
        what = f"{one['source']}{' FELL BACK' if one['failed'] else ''}: {sizes}"
        report(what, f"{before / after:.2f}x", "at least 2")
    report("the whole install, with the recipe", f"{whole.seconds / lean.seconds:.2f}x")


def facts_of(module, name, call):
    facts = {"machine code": machine_code(module), "own symbols": own_symbols(module)}
    if torch.cuda.is_available():
        words = [sys.executable, "-c", CALL, name, module, call]
        result = subprocess.run(words, stdout=subprocess.PIPE, text=True)
        # Two failures must not compare as the same.
        facts["results on the GPU"] = [f"{module} failed" if result.returncode else result.stdout]
    return facts


def install_and_inspect(requirement, *how):
    install = Install(*how)
    if install.failed:
        raise RuntimeError(install.log[-3000:])
    name, call = PACKAGES[requirement]
    module = install.module(name)
    install.facts = facts_of(module, name, call)
    return install


def report_totals(pairs):
    print("All of them")
    tries = [(one, *pair) for pair in pairs for one in pair[1].last_lean_tries()]
    before = sum(whole.cost(one["source"])[0] for one, whole, _ in tries)
    after = sum(lean.cost(one["source"])[0] for one, _, lean in tries)
    report(
        f"the {len(tries)} .cu files that were tried lean", f"{before / after:.2f}x", "at least 2"
    )
    wasted = [one["seconds"] for one, _, _ in tries if one["failed"]]
    report("of which fell back", len(wasted), f"for {sum(wasted):.0f} s")
    before, after = (sum(install.seconds for install in side) for side in zip(*pairs))
    report(f"the whole installs, {before:.0f} to {after:.0f} s", f"{before / after:.2f}x")


def report_memory(memory, install, bound=""):
    compiled = sum(not one["failed"] for one in install.tries)
    end = "stopped" if install.stopped else "FAILED" if install.failed else "done"
    what = f"memory = {memory}: {end} after {compiled} files and {install.elapsed:.0f} s"
    report(what, f"{install.gigabytes:.1f} GB", bound)
    if install.failed:
        print(install.log[-3000:], flush=True)


def measure(scratch, sources):
    cores = len(os.sched_getaffinity(0))
    # Side by side where each build can have cores of its own.
    small, large = ThreadPoolExecutor(max(1, cores * 2 // 3)), ThreadPoolExecutor(1 + cores // 16)

    def install_large(memory, after=()):
        patience = min(DEADLINE - time.monotonic() - SECONDS_TO_PEAK, 86400)
        if wait(after, patience).not_done:
            print("A large build now runs beside the timed ones, and may slow them", flush=True)
        settings = {"NVCC_SHIM_MEMORY": memory}
        return Install(sources[LARGE_PACKAGE], scratch / memory, settings, DEADLINE)

    limited = large.submit(install_large, "8G")
    started = {
        name: [
            small.submit(
                install_and_inspect, name, sources[name], scratch / f"{index}-{side}", settings
            )
            for side, settings in [("keep", {}), ("lean", RECIPE)]
        ]
        for index, name in enumerate(PACKAGES)
    }
    # It fills every core, so it waits for the timed builds.
    unlimited = large.submit(install_large, "off", [f for pair in started.values() for f in pair])
    pairs, same = [], []
    for name, futures in started.items():
        try:
            whole, lean = (future.result() for future in futures)
        except (RuntimeError, subprocess.CalledProcessError) as error:
            print(f"{name} FAILED: {error}", flush=True)
            continue
        pairs.append((whole, lean))
        compare_times(name, whole, lean)
        same += [report_same(what, whole.facts[what], lean.facts[what]) for what in whole.facts]
    if pairs:
        report_totals(pairs)

    print(f"{LARGE_PACKAGE}: the peak of all its processes together, on {cores} cores")
    code = "import os; print(os.environ.get('MAX_JOBS', 'unset'))"
    for memory in ("auto", "8G"):
        env = os.environ | {"NVCC_SHIM_MEMORY": memory, "NVCC_SHIM_HOME": scratch / "state"}
        jobs = output_of(*RUN, sys.executable, "-c", code, env=env, stderr=subprocess.DEVNULL)
        report(f"memory = {memory}: MAX_JOBS", jobs.strip())
    report_memory("8G", limited.result(), "at most 8")
    report_memory("off", unlimited.result())
    built = not limited.result().failed and not unlimited.result().failed
    return built and all(same) and len(pairs) == len(PACKAGES)


def main():
    if not all(map(shutil.which, ["cuobjdump", "nvdisasm"])):
        sys.exit("cuobjdump and nvdisasm must be on PATH")
    target = torch.cuda.get_device_capability() if torch.cuda.is_available() else (8, 0)
    os.environ |= {"TORCH_CUDA_ARCH_LIST": "{}.{}".format(*target), "FORCE_CUDA": "1"}
    os.environ.pop("MAX_JOBS", None)
    print(f"PyTorch {torch.__version__}, for {os.environ['TORCH_CUDA_ARCH_LIST']}", flush=True)
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as scratch:
        folder = Path(os.environ.get("BENCH_SDISTS", scratch)).resolve()
        sources = {name: sdist(name, folder) for name in [*PACKAGES, LARGE_PACKAGE]}
        sys.exit(not measure(Path(scratch).resolve(), sources))


if __name__ == "__main__":
    main()
