"""
The import hook: waits for the few modules that take part in a build, and attaches to each.

Python calls `install` at every start, so this module imports only what is loaded already.

    builder.py        PyTorch's extension builder gets the variables that nvcc-shim decides on
    jit_lock.py       and a lock that dies with its process
    in_pip.py         pip hands its builds what they need, and installs PyTorch before them
    wheel_cache.py    pip's cache keeps the wheels of each decision apart
    lender.py         what an installer tells its builds about the environment
    lending.py        a build imports the environment's PyTorch, and what it forgot to declare
    setup_options.py  a package's own options reach its setup.py
    gpus.py           a build script on a machine without a GPU builds its CUDA half
    boot/             starts all this in a Python that has no hook of its own
"""

import os
import sys

TYPE_CHECKING = False
if TYPE_CHECKING:
    from importlib.machinery import ModuleSpec
    from typing import Any

FOLDER = os.path.dirname(__file__)
BUILDER = "torch.utils.cpp_extension"
# Holds the directory of the package that is being built, for all that its build script starts.
PROJECT = "_NVCC_SHIM_PROJECT"

# For each module, the one of ours whose `prepare` is called before its import.
IN_INSTALLERS = {"pip._internal.cli.req_command": "in_pip"}
IN_BUILDS = {
    BUILDER: "builder",
    "torch": "gpus",
    "setuptools.build_meta": "setup_options",
    "setuptools.command.develop": "setup_options",
}


class Watcher:
    """A finder that takes an interest in a few modules, and leaves the finding to the others."""

    awaited = dict(IN_INSTALLERS)
    is_finding = False  # another tool's finder may ask every finder in its turn

    @classmethod
    def find_spec(
        cls, name: str, path: object = None, target: object = None
    ) -> "ModuleSpec | None":
        if name not in cls.awaited or cls.is_finding:
            return None
        cls.is_finding = True
        try:
            # The program brings the other files up to date, so it is asked before they are read.
            answer = [ask("import")] if name == BUILDER else []
            attach = own_module(cls.awaited[name]).prepare(*answer)
            return spec_with(attach, name, path, target) if attach else None
        except Exception as error:  # The import must go on whatever goes wrong here.
            complain(error)
            return None
        finally:
            cls.is_finding = False


def own_module(name: str) -> "Any":
    return __import__(f"{__name__}.{name}", fromlist=["prepare"])


def spec_with(attach: "Any", name: str, path: "Any", target: "Any") -> "ModuleSpec | None":
    """The module as the other finders find it, with `attach` to follow its import."""
    finders = [finder for finder in sys.meta_path if hasattr(finder, "find_spec")]
    spec = next(filter(None, (each.find_spec(name, path, target) for each in finders)), None)
    loader: Any = spec and spec.loader
    if getattr(loader, "name", None) != name:  # one that serves a whole archive is not ours to edit
        return None

    def exec_module(module: object) -> None:
        del loader.exec_module
        loader.exec_module(module)
        try:
            attach(module)
        except Exception as error:
            complain(error)

    loader.exec_module = exec_module
    return spec


def ask(occasion: str, torch: "str | None" = None) -> "dict[str, str | None]":
    """The variables that a build needs; None unsets. shim/cli/hook.c lists the occasions."""
    import subprocess

    torch = sys.modules["torch"].__path__[0] if torch is None else torch
    answer = subprocess.run(
        [os.path.join(FOLDER, "bin", "nvcc-shim"), "hook", torch],
        env={**os.environ, "_NVCC_SHIM_HOOK": occasion},
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        check=False,
    )
    entries = os.fsdecode(answer.stdout).split("\0")[:-1] if answer.returncode == 0 else []
    parts = [entry.partition("=") for entry in entries]
    return {name: value if has_value else None for name, has_value, value in parts}


def is_on() -> bool:
    return bool(ask("is-on", ""))


def say(notice: str) -> None:
    ask(f"say {notice}", "")


def complain(error: Exception) -> None:
    print(
        f"nvcc-shim: the import hook did nothing: {error}\n"
        f"  fix:     install nvcc-shim again, or delete {FOLDER}.pth and {FOLDER}.start",
        file=sys.stderr,
    )


def text_of(path: str) -> bytes:
    try:
        with open(path, "rb") as file:
            return file.read()
    except OSError:
        return b""


def is_build_script() -> bool:
    """A setup.py, or a build backend as pip or uv starts it."""
    path = getattr(sys, "argv", [""])[0]
    name = os.path.basename(path)
    if name == "-c":
        code = text_of("/proc/self/cmdline").partition(b"\0-c\0")[2].partition(b"\0")[0]
        is_uvs = b" as backend\n" in code and b"build" in code
        return is_uvs or (b"setup.py" in code and b"setuptools" in code)
    if name in ("setup.py", "_in_process.py"):
        return True
    return name.startswith("setup") and b"setuptools" in text_of(path)


def install(is_enabled: bool = True) -> None:
    """Under `run` alone a program has all its variables already, and only builds need more."""
    if Watcher not in sys.meta_path:
        sys.meta_path.insert(0, Watcher)
    if is_enabled:
        Watcher.awaited[BUILDER] = IN_BUILDS[BUILDER]
    if is_build_script():
        os.environ[PROJECT] = os.getcwd()
        Watcher.awaited.update(IN_BUILDS)
    if PROJECT in os.environ:
        own_module("lending").install()
