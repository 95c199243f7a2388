"""A machine of a test's own: a home, a front door, and whatever toolkits and PyTorch it sets up."""

import json
import os
import shlex
import shutil
import subprocess
import sys
import time
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
# `make test-arm` runs the fast tests under qemu, where the sanitizers do not work.
EMULATED = os.environ.get("NVCC_SHIM_TEST_ARCH")
ARCH = EMULATED or os.uname().machine
RELEASE, SANITIZED = "build", f"build/{EMULATED or 'sanitized'}"
CACHE = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache")
STORE = Path(os.environ.get("NVCC_SHIM_TEST_STORE") or CACHE / "nvcc-shim-tests")
# Links to what provisioning got because the system lacks it: git, curl, zsh and the like.
SUPPLIED = STORE / "programs/links"
SYSTEM_PATH = f"{STORE}/debian-arm/links:/usr/bin:/bin" if EMULATED else "/usr/bin:/bin"
SYSTEM_PATH += f":{SUPPLIED}" if SUPPLIED.is_dir() else ""
PYTHON = Path(sys.executable).resolve()
SITE = f"lib/python3.{sys.version_info.minor}/site-packages"

CUDA_12 = "50 52 53 60 61 62 70 72 75 80 86 87 89 90 90a"
CUDA_12_8 = CUDA_12 + " 100 100a 101 101a 120 120a"
# release: (targets, newest gcc)
RELEASES = {
    "10.2": ("30 32 35 37 50 52 53 60 61 62 70 72 75", 8),
    "11.0": ("35 37 50 52 53 60 61 62 70 72 75 80", 9),
    "11.5": ("35 37 50 52 53 60 61 62 70 72 75 80 86 87", 11),
    "11.7": ("35 37 50 52 53 60 61 62 70 72 75 80 86 87", 11),
    "11.8": ("35 37 50 52 53 60 61 62 70 72 75 80 86 87 89 90", 11),
    **{f"12.{minor}": (CUDA_12, 12) for minor in (0, 1, 2, 3)},
    **{f"12.{minor}": (CUDA_12, 13) for minor in (4, 5, 6)},
    "12.8": (CUDA_12_8, 14),
    "12.9": (CUDA_12_8 + " 100f 101f 103 103a 103f 120f 121 121a 121f", 14),
    "13.0": ("75 80 86 87 88 89 90 90a 100 100a 100f 103 103a 103f 110 110a 110f 120 120a 120f "
             "121 121a 121f", 15),
    "13.3": ("75 80 86 87 88 89 90 90a 100 103 110 120 121", 15),
    "14.0": ("80 86 90 100 120 140", 17),
}  # fmt: skip

HALF_MACROS = [
    "-D__CUDA_NO_HALF_OPERATORS__",
    "-D__CUDA_NO_HALF_CONVERSIONS__",
    "-D__CUDA_NO_BFLOAT16_CONVERSIONS__",
    "-D__CUDA_NO_HALF2_OPERATORS__",
]

# Records each compile, then runs $FAKE_NVCC as its behaviour.
FAKE_NVCC = """\
case $1 in
--version | -V | --help | --list-gpu-*) echo "$0 $1" >>{probes} ;;
esac
case $1 in
nvcc-shim-trial.cu) echo "$0 $*" >>{probes}; eval "${{FAKE_TRIAL-}}"; exit 0 ;;
--version | -V) echo "Cuda compilation tools, release {version}, V{version}.0"; exit ;;
--help) echo "Gone: 'sm_20'. Allowed values for this option: {allowed}."; exit ;;
--list-gpu-*) {listing} ;;
esac
printf '%s\\0' "$0" "${{NVCC_PREPEND_FLAGS-}}" "${{NVCC_APPEND_FLAGS-}}" "$@" '<end>' >>{calls}
eval "${{FAKE_NVCC-}}"
"""


def write(path, text, executable=False):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(text if isinstance(text, bytes) else text.encode())
    if executable:
        path.chmod(0o755)
    return path


def script(path, body):
    return write(path, f"#!/bin/sh\n{body}\n", executable=True)


def quote(path):
    return shlex.quote(str(path))


def failing_trial(compilers, error="functional:1: error: it trips"):
    """A FAKE_TRIAL under which the small test compile fails with these programs, such as 'gcc|g++'."""
    return f"case ${{4##*/}} in {compilers}) echo '{error}'; exit 1 ;; esac"


def wait_until(condition, seconds=30):
    deadline = time.monotonic() + seconds
    while not condition():
        assert time.monotonic() < deadline, "the awaited state never came"
        time.sleep(0.01)


def gencodes(targets):
    """'70 80+PTX' as PyTorch spells it."""
    flags = []
    for target in targets.split():
        number = target.removesuffix("+PTX")
        flags.append(f"-gencode=arch=compute_{number},code=sm_{number}")
        if target != number:
            flags.append(f"-gencode=arch=compute_{number},code=compute_{number}")
    return flags


def install_door(door, build=RELEASE):
    make = ["make", "-s", "-C", ROOT, f"BUILD={build}", "-o", "all"]
    folders = [f"DOOR={door}", f"SHARE={door}/share"]
    subprocess.run([*make, *folders, "install-door"], check=True, env={"PATH": os.environ["PATH"]})
    return door


class Call:
    def __init__(self, words):
        nvcc, self.prepend, self.append, *self.args = words
        self.nvcc = Path(nvcc)
        self.root = self.nvcc.parent.parent


class Machine:
    def __init__(self, folder, door_template):
        self.root = folder
        self.home, self.work, self.bin = folder / "home", folder / "work", folder / "bin"
        self.door, self.state, self.toolkits = folder / "door", folder / "state", folder / "cuda"
        for path in (self.home, self.work, self.bin, self.toolkits, folder / "tmp"):
            path.mkdir(parents=True)
        shutil.copytree(door_template, self.door, symlinks=True)
        self.env = {
            "HOME": self.home,
            "TMPDIR": folder / "tmp",
            "PATH": f"{self.door}/bin:{self.bin}:{SYSTEM_PATH}",
            "NVCC_SHIM_HOME": self.state,
            "NVCC_SHIM_SEARCH": self.toolkits,
            "NVCC_SHIM_MEMORY": "off",
            # The programs free nothing, so a search for leaks would only double their time.
            "ASAN_OPTIONS": "exitcode=99:detect_leaks=0",
            "UBSAN_OPTIONS": "exitcode=99",
        }

    def environ(self, changes):
        merged = {**self.env, **changes}
        return {name: str(value) for name, value in merged.items() if value is not None}

    def start(self, *words, cwd=None, options=(), **env):
        pipes = {"stdin": subprocess.DEVNULL, "stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
        return subprocess.Popen(
            [str(word) for word in words],
            cwd=cwd or self.work,
            env=self.environ(env),
            text=True,
            errors="surrogateescape",
            **{**pipes, "start_new_session": True, **dict(options)},
        )

    def run(self, *words, status=0, seconds=120, **how):
        """`status` None accepts any end but a crash. Capitalised keywords are variables."""
        process = self.start(*words, **how)
        try:
            out, err = process.communicate(timeout=seconds)
        finally:
            process.kill()
        result = subprocess.CompletedProcess(words, process.returncode, out, err)
        result.text = f"{out}{err}"
        assert process.returncode not in (99, -6, -11), result.text
        assert status is None or process.returncode == status, result.text[-6000:]
        return result

    def sh(self, code, **how):
        return self.run("bash", "-c", code, **how)

    def shim(self, *words, **how):
        return self.run(self.door / "bin/nvcc-shim", *words, **how)

    def json(self, command, *words, **how):
        return json.loads(self.shim(command, "--json", *words, **how).stdout)

    def nvcc(self, *words, **how):
        return self.run(self.door / "bin/nvcc", *words, **how)

    def refusal(self, *words, **how):
        """The message of a call that must stop before any compiler runs."""
        before = len(self.calls())
        result = self.nvcc(*(words or ("-c", "a.cu")), status=1, **how)
        assert result.stderr.startswith("nvcc-shim: ") and "fix:" in result.stderr
        assert result.stdout == "" and len(self.calls()) == before
        return result.stderr

    def compile(self, *words, **how):
        """What reached the fake nvcc."""
        before = len(self.calls())
        result = self.nvcc(*(words or ("-c", "a.cu")), **how)
        (call,) = self.calls()[before:]
        call.stderr = result.stderr
        return call

    def calls(self):
        path = self.root / "calls"
        records = os.fsdecode(path.read_bytes()).split("<end>\0")[:-1] if path.exists() else []
        return [Call(record.split("\0")[:-1]) for record in records]

    def probes(self):
        path = self.root / "probes"
        return path.read_text().splitlines() if path.exists() else []

    def rc(self, text, folder=None):
        return write((folder or self.work) / ".nvccrc", text)

    def lead_path(self, folder):
        self.env["PATH"] = f"{folder}:{self.env['PATH']}"

    def next_on_path(self, folder):
        door = f"{self.door}/bin:"
        self.env["PATH"] = self.env["PATH"].replace(door, f"{door}{folder}:")

    def toolkit(self, version, root=None, headers=None, on_path=False, libraries=True, **layout):
        root = root or self.toolkits / f"cuda-{version}"
        targets, gcc = RELEASES[version]
        listed = " ".join(f"sm_{name}" for name in targets.split() if name.isdigit())
        is_old = version in ("10.2", "11.0")
        nvcc = script(
            root / layout.get("nvcc", "bin/nvcc"),
            FAKE_NVCC.format(
                version=version,
                allowed="" if version == "10.2" else ",".join(f"'sm_{n}'" for n in targets.split()),
                listing="exit 1" if is_old else f"printf '%s\\n' {listed}; exit",
                calls=quote(self.root / "calls"),
                probes=quote(self.root / "probes"),
            ),
        )
        write(nvcc.with_suffix(".profile"), "TOP = $(_HERE_)/..\n")
        script(root / layout.get("cicc", "nvvm/bin/cicc"), "")
        major, minor = map(int, (headers or version).split("."))
        include = root / layout.get("include", "include")
        write(
            include / "cuda_runtime_api.h", f"#define CUDART_VERSION  {major * 1000 + minor * 10}\n"
        )
        write(include / "crt/host_config.h", f"#if __GNUC__ > {gcc}\n#if (__clang_major__ >= 19)\n")
        for header in ("cusparse.h", "cublas_v2.h", "cusolverDn.h") if libraries else ():
            write(include / header, "")
        write(root / layout.get("lib", "lib64") / f"libcudart.so.{major}", "")
        if on_path:
            self.next_on_path(nvcc.parent)
        return root

    def compiler(self, name, version, folder=None, glibc=36, machine=f"__{ARCH}__"):
        """A fake gcc or clang; with no version, one that lacks its C++ front end."""
        if version is None:
            return script(self.bin / name, "echo \"cannot execute 'cc1plus'\" >&2; exit 1")
        macros = {
            "__clang_major__" if "clang" in name else "__GNUC__": version,
            "__GNUC_MINOR__": 2,
        }
        macros |= {"__GLIBC__": 2, "__GLIBC_MINOR__": glibc, machine: 1}
        lines = "\n".join(f"echo '#define {name} {value}'" for name, value in macros.items())
        return script((folder or self.bin) / name, lines)

    def only_fake_compilers(self):
        """Replaces the system's folders on PATH by one that holds a few plain tools."""
        tools = self.root / "tools"
        tools.mkdir()
        for name in ("sh", "bash", "env", "cat", "mkdir", "cp", "chmod", "curl", "tar", "xz"):
            (tools / name).symlink_to(shutil.which(name))
        self.env["PATH"] = self.env["PATH"].replace(SYSTEM_PATH, str(tools))

    def gpus(self, *capabilities, driver="580.65.06", cuda="13.0"):
        rows = "".join(
            f"GPU-{index}abc, NVIDIA Model {capability}, {driver}, {capability}\n"
            for index, capability in enumerate(capabilities)
        )
        script(
            self.bin / "nvidia-smi",
            f"echo nvidia-smi >>{quote(self.root / 'probes')}\n"
            f"[ $# = 0 ] && echo '| Driver Version: {driver}  CUDA Version: {cuda} |' "
            f"|| printf '{rows}'",
        )

    def conda(self, template):
        """A fake micromamba, whose every environment is a copy of `template`."""
        plan = {"actions": {"FETCH": [{"name": "part", "size": 5_000_000, "license": "Terms"}]}}
        script(
            self.bin / "micromamba",
            f'[ "$1" != config ] || exit; echo "$*" >>{quote(self.root / "conda")}\n'
            f'case "$*" in *--dry-run*) echo {quote(json.dumps(plan))} ;;\n'
            f'*) cp -r {quote(template)} "$4" ;; esac',
        )

    def venv(self, name="venv", cuda=False, activate=False):
        """A real venv with a fake PyTorch for `cuda`: None is a CPU build, False no PyTorch."""
        venv = self.root / name
        write(
            venv / "pyvenv.cfg", f"home = {PYTHON.parent}\ninclude-system-site-packages = false\n"
        )
        (venv / SITE).mkdir(parents=True)
        write(venv / "bin/pip", f"#!{venv}/bin/python\nfrom pip._internal.cli.main import main\n"
              "raise SystemExit(main())\n", executable=True)  # fmt: skip
        (venv / "bin/python").symlink_to(PYTHON)
        if cuda is not False:
            fake_torch(venv / SITE, cuda)
        if activate:
            self.env["VIRTUAL_ENV"] = venv
            self.next_on_path(venv / "bin")
        return venv


def fake_torch(site, cuda, targets="50 60 70 75 80 86 90", hip=None):
    torch = site / "torch"
    write(torch / "__init__.py", "")
    write(
        torch / "version.py",
        f"from typing import Optional\n__version__ = '2.7.1'\ncuda: Optional[str] = {cuda!r}\n"
        f"hip: Optional[str] = {hip!r}\n",
    )
    write(torch / "utils/__init__.py", "")
    write(
        torch / "utils/cpp_extension.py",
        "import os\nCUDA_HOME = os.environ.get('CUDA_HOME')\n"
        "supported_arches = ['3.7', '5.0', '6.0', '7.0', '7.5',\n '8.0', '8.6', '9.0', '9.0a']\n",
    )
    flags = ";".join(gencodes(targets))
    write(torch / "include/ATen/cuda/CUDAConfig.h", f'#define NVCC_FLAGS_EXTRA "{flags}"\n')
    return torch


def torch_include(venv):
    return f"-I{venv / SITE}/torch/include"
