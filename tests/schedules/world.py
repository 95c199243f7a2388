"""A machine on which schedules are played one after another, each from the same state."""

import os
import re
import shutil
import signal
import socket
import subprocess
import time
from dataclasses import dataclass

from machine import RELEASES as KNOWN_RELEASES
from machine import ROOT, SITE, STORE, SUPPLIED, Machine, quote, write
from mirror import Mirror

PROGRAMS = ROOT / "build/bin/schedule-programs"
INSTALLED = ("12.1", "12.6", "13.0")
DEFAULT = "13.0"
PROJECTS = "abc"
# The time of every file that was there before a schedule.
LONG_AGO = 1_500_000_000
PATIENCE_SECONDS = 120


def number(release):
    major, minor = map(int, release.split("."))
    return major * 1000 + minor * 10


def release_of(cudart_version):
    return f"{int(cudart_version) // 1000}.{int(cudart_version) % 1000 // 10}"


def read(path):
    try:
        with open(path, "rb", buffering=0) as file:
            return file.read().decode(errors="replace")
    except FileNotFoundError:
        return ""


def put(path, text, mtime=LONG_AGO):
    with open(path, "wb", buffering=0) as file:
        file.write(text.encode())
    os.utime(path, (mtime, mtime))


def real_programs(ccache=None):
    search = f"{os.environ['PATH']}:{SUPPLIED}:{STORE}/caches/bin"
    names = ("make", "ninja", "ccache", "sh", "rm", "mv", "mktemp", "curl", "tar", "xz")
    found = {
        name: shutil.which(ccache if ccache and name == "ccache" else name, path=search)
        for name in names
    }
    if missing := [name for name, path in found.items() if not path]:
        raise SystemExit(f"the schedules need these programs on PATH: {' '.join(missing)}")
    return {name: os.path.abspath(path) for name, path in found.items()}


class Terminal:
    """
    A shell at its prompt. It is an orphan, so that the shim finds no Python above a build.
    Whatever it runs talks to the schedule through descriptor 7.
    """

    def __init__(self, machine, name):
        self.log = f"{machine.root}/{name}.log"
        self.socket, theirs = socket.socketpair()
        self.socket.settimeout(PATIENCE_SECONDS)
        self.messages = self.socket.makefile()
        with theirs:
            options = {"stdin": theirs, "stdout": subprocess.DEVNULL, "stderr": None}
            parent = machine.start("sh", "-c", "exec 7<&0; sh <&7 &", cwd="/", options=options)
        parent.wait()
        self.group = parent.pid

    def type(self, setup, line):
        code = f"({setup}; {line}\n) </dev/null >{quote(self.log)} 2>&1; echo end $? >&7\n"
        self.socket.sendall(code.encode())

    def hear(self):
        return self.messages.readline().split()

    def answer(self, goes_on=True):
        self.socket.sendall(b"y" if goes_on else b"n")

    def run(self, setup, line):
        self.type(setup, line)
        while (message := self.hear())[0] != "end":
            self.answer()
        return int(message[1])

    def processor_seconds(self):
        """Of this shell and all that it has run."""
        self.socket.sendall(b"times >&7\n")
        times = (re.split("[ms]", word) for word in self.hear() + self.hear())
        return sum(60 * int(minutes) + float(seconds) for minutes, seconds, _ in times)

    def close(self):
        os.killpg(self.group, signal.SIGKILL)
        self.messages.close()
        self.socket.close()


@dataclass
class Environment:
    """A venv, and the PyTorch that it holds now."""

    path: str
    cuda: str = DEFAULT
    serial: int = 0

    @property
    def torch(self):
        return f"{self.path}/{SITE}/torch"

    def install(self, cuda, serial):
        """As uv installs it, with the times that its files had in the cache."""
        self.cuda, self.serial = cuda, serial
        put(f"{self.torch}/version.py", f"__version__ = '2.{serial}.0'\ncuda = '{cuda}'\n")
        put(f"{self.torch}/include/torch.h", f"// PyTorch {serial}\n")
        put(f"{self.torch}/include/major.h", f"// CUDA {cuda[:2]}\n")


class World:
    """Toolkits 12.1, 12.6 and 13.0. 12.8 can replace 12.6, and 12.4 and 12.6 can be fetched."""

    def __init__(self, directory, door_template, programs):
        machine = self.machine = Machine(directory, door_template)
        self.door, self.work = str(machine.door), str(machine.work)
        self.mirror = Mirror(directory / "mirror")
        for name, path in programs.items():
            (machine.bin / name).symlink_to(path)
        shutil.copy(PROGRAMS, machine.bin / "step")
        for name in ("gcc", "g++", "c++", "cmake"):
            os.link(machine.bin / "step", machine.bin / name)
        for release in INSTALLED:
            self.toolkit(release, machine.toolkits / f"cuda-{release}")
        self.spare = self.toolkit("12.8", directory / "spare")
        for release in ("12.4", "12.6"):
            published = self.toolkit(release, directory / "published" / release, "lib")
            self.mirror.publish(f"{release}.1", published)
        self.environments = {name: [self.venv(f"{name}{n}") for n in (1, 2)] for name in PROJECTS}
        machine.env |= {
            "PATH": f"{self.door}/bin:{machine.toolkits}/cuda-{DEFAULT}/bin:{machine.bin}",
            "NVCC_SHIM_MIRROR": self.mirror.url,
            "NVCC_SHIM_TRUST": self.work,
            "CCACHE_DIR": f"{self.work}/ccache",
            "CCACHE_TEMPDIR": directory / "tmp",
            "CCACHE_NOSTATS": "1",
        }
        self.terminals = {name: Terminal(machine, name) for name in (*PROJECTS, "events")}
        self.do("nvcc-shim door")
        self.first_view = os.readlink(f"{self.door}/view")
        self.is_upgraded = False

    def do(self, line):
        terminal = self.terminals["events"]
        assert terminal.run(":", line) == 0, read(terminal.log)

    def toolkit(self, release, root, lib="lib64"):
        self.machine.toolkit(release, root, lib=lib)
        shutil.copy(PROGRAMS, root / "bin/nvcc")
        # ccache tells compilers apart by their size and time.
        os.utime(root / "bin/nvcc", (LONG_AGO + number(release),) * 2)
        targets = ",".join(f"'sm_{target}'" for target in KNOWN_RELEASES[release][0].split())
        write(root / "nvvm/targets", f"Allowed values for this option: {targets}.\n")
        write(root / "nvvm/version", f"Cuda compilation tools, release {release}, V{release}.0\n")
        for name in ("nvvm/release", "include/driver_types.h", f"{lib}/libcudart.so.{release[:2]}"):
            put(root / name, f"// release {number(release)}\n")
        os.utime(root / "include/cuda_runtime_api.h", (LONG_AGO, LONG_AGO))
        (root / lib / "libcudart.so").symlink_to(f"libcudart.so.{release[:2]}")
        return root

    def venv(self, name):
        venv = self.machine.venv(name, cuda=DEFAULT)
        (venv / "bin/python").unlink()
        os.link(self.machine.bin / "step", venv / "bin/python")
        write(venv / SITE / "torch/lib/libtorch_python.so", "a library\n")
        return Environment(str(venv))

    def reset(self):
        """Only views and the answers of probes outlast a schedule."""
        state = self.machine.state
        shutil.rmtree(self.work)
        os.mkdir(self.work)
        for name in os.listdir(state):
            if name not in ("installs", "views", "cache", "toolkits"):
                (shutil.rmtree if os.path.isdir(state / name) else os.unlink)(state / name)
        for name in os.listdir(self.door):
            if name not in ("bin", "cures", "include", "lib64", "nvvm", "share"):
                path = f"{self.door}/{name}"
                (shutil.rmtree if name == "holds" else os.unlink)(path)
        os.symlink(self.first_view, f"{self.door}/view")
        for fetched in list(state.glob("toolkits/*")):
            self.do(f"nvcc-shim remove {fetched.name.removeprefix('cuda-')}")
        if self.is_upgraded:
            self.swap_toolkit()

    def swap_toolkit(self):
        installed, passing = self.machine.toolkits / "cuda-12.6", self.machine.root / "passing"
        installed.rename(passing)
        self.spare.rename(installed)
        passing.rename(self.spare)
        self.is_upgraded = not self.is_upgraded

    def has(self, release):
        if release in ("12.1", "13.0", "12.8" if self.is_upgraded else "12.6"):
            return True
        return any(self.machine.state.glob(f"toolkits/*{release}*"))

    def nearest(self, release):
        """The toolkit for a PyTorch that was built with this release."""
        return release if self.has(release) else "12.8"

    def door_release(self):
        return release_of(read(f"{self.door}/include/driver_types.h").split()[-1])

    def close(self):
        for terminal in self.terminals.values():
            terminal.close()
        self.mirror.server_close()


def wait_ticks(count, since):
    """The kernel gives the start of a process to 10 ms. No real compiler or person is that fast."""
    time.sleep(max(0, since + count * 0.0105 - time.monotonic()))
