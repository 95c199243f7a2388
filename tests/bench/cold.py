"""Whole installs of published extensions: bare, under the shim with no settings, and once more.

It builds with the PyTorch of the Python that runs it; nvcc, cuobjdump and ccache must be on PATH.
BENCH_CORES is what each install gets; by default all. The others' installs run beside it.
BENCH_ONLY is a pattern for the packages. BENCH_SDISTS names a folder that holds their sdists.
"""

import contextlib
import os
import queue
import re
import shlex
import signal
import statistics
import subprocess
import sys
import tempfile
import time
import urllib.request
from collections import Counter
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor
from pathlib import Path

import torch
from torch.utils.cpp_extension import CUDA_HOME

ROOT = Path(__file__).resolve().parents[2]
sys.path.append(str(ROOT / "tests"))

import same_code  # noqa: E402

RUN = [ROOT / "build/bin/nvcc-shim", "run", "--"]
PIP = [sys.executable, "-m", "pip"]
PIP_OPTIONS = ["--no-build-isolation", "--use-pep517", "--no-deps", "--ignore-requires-python"]
LARGE_PACKAGE = "gsplat==1.3.0"
INTERRUPTED_PACKAGE = "nerfacc==0.5.3"

# requirement: the module with its kernels, and a call of them. The last five were chosen after
# the shim had been tuned.
PACKAGES = {
    "nerfacc==0.5.3": ("csrc", "inclusive_sum(n.cumsum(0) - n, n, r(1000), False, False)[None]"),
    "chamferdist==1.0.3": ("_C", "knn_points_idx(r(2, 500, 3), r(2, 500, 3), n, n, 4, -1)"),
    "torch-discounted-cumsum==1.1.0": ("torch_discounted_cumsum_cuda", "discounted_cumsum_right_cuda(r(8, 500), r(8))"),
    "gsplat==0.1.11": ("csrc", "compute_cov2d_bounds(500, r(500, 3) + 2 * torch.eye(2).cuda().flatten()[[0, 1, 3]])"),
    "torch-linear-assignment==0.0.6": ("_backend", "batch_linear_assignment(r(8, 30, 40))"),
    "spatial-correlation-sampler==0.5.0": ("spatial_correlation_sampler_backend", "forward(r(2, 8, 20, 20), r(2, 8, 20, 20), 1, 1, 5, 5, 0, 0, 1, 1, 1, 1, 1, 1)"),
    "inplace-abn==1.1.0": ("_backend", "statistics(r(4, 8, 10, 10))"),
    "torchsort==0.1.9": ("isotonic_cuda", "isotonic_l2(r(8, 100))[None]"),
    "warp-rnnt==0.7.0": ("_C", "rnnt_loss(r(2, 5, 4, 6).log_softmax(-1), i(2, 3), i(2) * 0 + 5, i(2) * 0 + 3, 0, 0.0)"),
    "torch-edit-distance==0.4.0": ("torch_edit_distance_cuda", "levenshtein_distance(i(2, 9), i(2, 9), i(2) + 3, i(2) + 3, i(1) * 0, i(0))[None]"),
}  # fmt: skip

# Some build their CUDA half only if they see a GPU. The shim answers for one, so the bare build must.
SEES_GPU = """\
import sys
if sys.argv[0].endswith("_in_process.py"):
    import torch
    torch.cuda.is_available = lambda: True
"""

# By the module's file, since the packages' own dependencies are not installed.
CALL = """\
import importlib.util as util, sys, torch
module = util.module_from_spec(util.spec_from_file_location(*sys.argv[1:3]))
module.__loader__.exec_module(module)
torch.manual_seed(0)
r = lambda *shape: torch.rand(*shape).cuda()
i = lambda *shape: (r(*shape) * 5 + 1).int()
n = torch.tensor([500, 500]).cuda()
results = list(eval("module." + sys.argv[3]))
assert all(result.any() for result in results)
print([result.tolist() for result in results])
"""


def report(what, figure, bound=""):
    print(f"  {what:<66} {figure:>12}  {bound}", flush=True)


def sdist(requirement, folder):
    """`pip download` refuses two of them for their metadata, so pip is only asked for the link."""
    name, version = requirement.split("==")
    pattern = re.sub("[-_]", "[-_]", name) + f"-{version}.tar.gz"
    if not any(folder.glob(pattern)):
        words = [*PIP, "index", "versions", "-vv", "--ignore-requires-python", name]
        link = re.search(rf"link (\S+/({pattern}))", subprocess.check_output(words, text=True))
        urllib.request.urlretrieve(link[1], folder / link[2])
    return next(folder.glob(pattern))


def resident_gigabytes(session):
    pages = 0
    for stat in Path("/proc").glob("[0-9]*/stat"):
        with contextlib.suppress(OSError):
            fields = stat.read_text().rpartition(")")[2].split()
            pages += int(fields[21]) if int(fields[3]) == session else 0
    return pages * os.sysconf("SC_PAGE_SIZE") / 2**30


def import_seconds():
    start = time.monotonic()
    words = [sys.executable, "-c", "import torch.utils.cpp_extension"]
    subprocess.run(words, capture_output=True, check=True)
    return time.monotonic() - start


class Install:
    """One `pip install` with pip's cache off. It leaves its objects, to be compared."""

    def __init__(self, source, folder, cores, state=None, interrupt_at=None, **settings):
        self.folder, self.state, self.gigabytes = folder, state, 0
        (folder / "tmp").mkdir(parents=True)
        options = [*PIP_OPTIONS, "--no-index", "--no-cache-dir", "--no-clean"]
        words = [*PIP, "install", *options, "--target", folder / "site", source]
        own = {"TMPDIR": folder / "tmp", "CUDA_HOME": CUDA_HOME}
        if state:
            own |= {"NVCC_SHIM_HOME": state, "NVCC_SHIM_LOG": folder / "decisions"}
            own |= {"NVCC_SHIM_VERBOSE": "1"}
        else:
            own |= {"NVCC_SHIM_DISABLE": "1"}  # in case it is on PATH, or its hook is enabled
            if not torch.cuda.is_available():
                (folder / "sitecustomize.py").write_text(SEES_GPU)
                own["PYTHONPATH"] = folder
        start = time.monotonic()
        with (folder / "log").open("w") as log:
            process = subprocess.Popen(
                ["taskset", "-c", cores, *(RUN if state else []), *words],
                env=os.environ | own | settings,
                stdin=subprocess.DEVNULL,
                stdout=log,
                stderr=log,
                start_new_session=True,
            )
        while process.poll() is None:
            self.gigabytes = max(self.gigabytes, resident_gigabytes(process.pid))
            with contextlib.suppress(subprocess.TimeoutExpired):
                process.wait(0.5)
            if interrupt_at and len(self.objects()) >= interrupt_at:
                self.finished = len(self.objects())
                os.killpg(process.pid, signal.SIGINT)
                process.wait()
        self.elapsed = time.monotonic() - start
        if bool(process.returncode) != bool(interrupt_at):
            raise RuntimeError((folder / "log").read_text()[-3000:])

    def objects(self):
        found = self.folder.glob("tmp/pip-*/build/temp*/**/*.o")
        return {re.sub(r".*/build/temp[^/]*/|.*pip-req-build-\w+/", "", str(o)): o for o in found}

    def said(self, text):
        return (self.folder / "decisions").read_text().count(text)

    def unoptimised(self, name):
        """Compiles one object's source again without optimisation: bare, and under the shim."""
        lines = re.findall("run: (.*)", (self.folder / "decisions").read_text())
        words = [w for w in map(shlex.split, lines) if "-c" in w and name in w[w.index("-o") + 1]]
        program, *flags = [word for word in words[-1] if not re.fullmatch(r"-O\d", word)]
        is_nvcc = program.endswith("nvcc")
        front = ["nvcc"] if is_nvcc else ["sh", "-c", '"$CXX" "$@"', "sh"]
        outputs = [self.folder / f"{name.replace('/', '-')}.{side}.o" for side in ("bare", "fast")]
        for output, start in zip(outputs, [[program], [*RUN, *front]]):
            flags[flags.index("-o") + 1] = output
            subprocess.run(
                [*start, *flags, "-Xcompiler=-O0" if is_nvcc else "-O0"],
                cwd=next(self.folder.glob("tmp/pip-req-build-*")),
                env=os.environ | {"NVCC_SHIM_HOME": self.state, "CUDA_HOME": CUDA_HOME},
                capture_output=True,
                check=True,
            )
        return outputs

    def kernel_result(self, requirement):
        name, call = PACKAGES[requirement]
        (module,) = (self.folder / "site").rglob(f"{name}.*so")
        words = [sys.executable, "-c", CALL, name, module, call]
        result = subprocess.run(words, check=False, stdout=subprocess.PIPE)
        # Two failures must not compare as the same.
        return module if result.returncode else result.stdout


def compare_object(bare, fast, name):
    """Counts its functions, and those that differ."""
    paths = bare.objects()[name], fast.objects()[name]

    def both(read):
        return [read(path) for path in paths]

    gpu, host = both(same_code.gpu_functions), both(same_code.host_functions)
    optimised = same_code.differences(*host)
    # What gcc inlines depends on the rest of a file, also on its dead code.
    plain = optimised and same_code.differences(
        *map(same_code.host_functions, fast.unoptimised(name))
    )
    return Counter(
        gpu=len(gpu[0]),
        other_gpu=len(same_code.differences(*gpu)),
        host=len(host[0]),
        other_optimised=len(optimised),
        other_host=len(plain),
        other_symbols=len(set.symmetric_difference(*both(same_code.own_symbols))),
    )


def compare_code(installs):
    with ProcessPoolExecutor() as pool:
        jobs = [
            (package, pool.submit(compare_object, bare, fast, name))
            for package, (bare, fast) in installs.items()
            for name in bare.objects().keys() | fast.objects().keys()
        ]
        count = sum((job.result() for _, job in jobs), Counter())
    # A package that built only its CPU half on both sides would compare as the same.
    empty = installs.keys() - {package for package, job in jobs if job.result()["gpu"]}
    print(f"The code of their {len(jobs)} objects", flush=True)
    report(f"of {count['gpu']} GPU functions, differing", count["other_gpu"], "0")
    report(f"of {count['host']} own host functions, differing", count["other_optimised"])
    report("those that also differ without optimisation", count["other_host"], "0")
    report("own symbols that only one side defines", count["other_symbols"], "0")
    report("packages with no GPU function", len(empty), " ".join(empty) or "0")
    return not empty and not count["other_gpu"] + count["other_host"] + count["other_symbols"]


def compare_results(installs):
    def differs(name):
        bare, fast = installs[name]
        return bare.kernel_result(name) != fast.kernel_result(name)

    with ThreadPoolExecutor() as pool:
        names = [name for name, other in zip(installs, pool.map(differs, installs)) if other]
    report("packages with other results on the GPU", len(names), " ".join(names) or "0")
    return not names


class Lanes:
    """Runs each job on processors of its own."""

    def __init__(self):
        cores = sorted(map(str, os.sched_getaffinity(0)), key=int)
        self.size, self.free = int(os.environ.get("BENCH_CORES", len(cores))), queue.Queue()
        for first in range(0, len(cores) - self.size + 1, self.size):
            self.free.put(",".join(cores[first : first + self.size]))
        self.pool = ThreadPoolExecutor(self.free.qsize())

    def start(self, job, *args):
        def run():
            cores = self.free.get()
            try:
                return job(*args, cores)
            finally:
                self.free.put(cores)

        return self.pool.submit(run)


def measure_package(name, source, folder, cores):
    bare = Install(source, folder / "bare", cores)
    fast, again = (Install(source, folder / n, cores, folder / "state") for n in ("fast", "next"))
    print(f"{name}: {bare.elapsed:.0f} s bare, {fast.elapsed:.0f} s, {again.elapsed:.0f} s again")
    report("of the bare time", f"{fast.elapsed / bare.elapsed:.2f}", "at most 1")
    report("again, faster", f"{fast.elapsed / again.elapsed:.1f}x", "at least 10")
    report("files that were compiled as asked", fast.said("compiled as asked"))
    return bare, fast


def measure_packages(scratch, sources, lanes):
    jobs = {
        name: lanes.start(measure_package, name, sources[name], scratch / str(index))
        for index, name in enumerate(sources)
    }
    installs = {}
    for name, job in jobs.items():
        try:
            installs[name] = job.result()
        except RuntimeError as error:
            print(f"{name} FAILED: {error}", flush=True)
    median = statistics.median(fast.elapsed / bare.elapsed for bare, fast in installs.values())
    print(f"The median of {len(installs)}: {median:.2f} of the bare time", flush=True)
    # Only now, since this takes every core.
    is_same = compare_code(installs)
    if torch.cuda.is_available():
        is_same &= compare_results(installs)
    return is_same and len(installs) == len(sources)


def measure_large(folder, source, cores):
    print(f"{LARGE_PACKAGE} with memory = 8G", flush=True)
    state, limit = folder / "state", {"NVCC_SHIM_MEMORY": "8G"}
    cold = Install(source, folder / "cold", cores, state, **limit)
    report(f"{len(cold.objects())} files in {cold.elapsed:.0f} s", f"{cold.gigabytes:.1f} GB", "8")
    report("files that were compiled as asked", cold.said("compiled as asked"))
    again = Install(source, folder / "next", cores, state, **limit)
    report("again, faster", f"{cold.elapsed / again.elapsed:.1f}x", "at least 10")
    return cold.gigabytes <= 8


def measure_interrupted(folder, source, cores):
    print(f"{INTERRUPTED_PACKAGE}, with Ctrl-C at half way", flush=True)
    state = folder / "state"
    first = Install(source, folder / "first", cores, state, interrupt_at=3)
    again = Install(source, folder / "next", cores, state)
    counters = subprocess.check_output(["ccache", "-d", state / "objects", "--print-stats"])
    reused = int(re.search(rb"preprocessed_cache_hit\s+(\d+)", counters)[1])
    report(f"{first.finished} of {len(again.objects())} files were finished; reused", reused, "all")
    return reused >= first.finished


def main():
    # A shell starts a background job with Ctrl-C ignored, and the installs would inherit that.
    signal.signal(signal.SIGINT, signal.default_int_handler)
    target = torch.cuda.get_device_capability() if torch.cuda.is_available() else (8, 0)
    os.environ |= {"TORCH_CUDA_ARCH_LIST": "{}.{}".format(*target), "FORCE_CUDA": "1"}
    os.environ.pop("MAX_JOBS", None)
    lanes = Lanes()
    print(f"PyTorch {torch.__version__}, for {os.environ['TORCH_CUDA_ARCH_LIST']}, on {lanes.size} cores")  # fmt: skip
    report("importing it, which each install does twice", f"{import_seconds():.1f} s")
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as temporary:
        scratch = Path(temporary).resolve()
        folder = Path(os.environ.get("BENCH_SDISTS", scratch)).resolve()
        chosen = re.compile(os.environ.get("BENCH_ONLY", "")).search
        sources = {name: sdist(name, folder) for name in PACKAGES if chosen(name)}
        is_well = not sources or measure_packages(scratch, sources, lanes)
        if source := sources.get(INTERRUPTED_PACKAGE):
            is_well &= lanes.start(measure_interrupted, scratch / "interrupted", source).result()
        if chosen(LARGE_PACKAGE):
            large = lanes.start(measure_large, scratch / "large", sdist(LARGE_PACKAGE, folder))
            is_well &= large.result()
        sys.exit(not is_well)


if __name__ == "__main__":
    main()
