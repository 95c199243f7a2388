"""
Lends a build what it imports and has not declared, but only once it has asked for PyTorch. That is
the environment's packages, behind the build's own, and after them a few that old scripts count on.
"""

from __future__ import annotations

import os
import sys

from . import PROJECT, TYPE_CHECKING, is_on, say, text_of

if TYPE_CHECKING:
    from importlib.machinery import ModuleSpec
    from typing import Any

# For each module, what to install to get it. Wheels for Python 3.12 lack numpy.distutils.
SUPPLIES = {
    "ninja": ["ninja"],
    "numpy": ["numpy"],
    "packaging": ["packaging"],
    "psutil": ["psutil"],
    "pkg_resources": ["setuptools==69.5.1"],
    "numpy.distutils": ["numpy==1.26.4", "--python-version=3.11"],
}
# Holds the directories that were lent, for the Pythons that the build starts.
LENT = "_NVCC_SHIM_BORROWED"


def lender() -> dict[str, Any]:
    """Empty where no installer has described an environment for this release of Python."""
    import json

    from .lender import VARIABLE

    described: dict[str, Any] = json.loads(text_of(os.environ.get(VARIABLE, "")) or "{}")
    return described if described.get("python") == sys.implementation.cache_tag else {}


def script_imports_torch() -> bool:
    """A setup.py often imports NumPy or packaging a few lines before PyTorch."""
    script = text_of(os.path.join(os.environ[PROJECT], "setup.py"))
    lines = [line.split() for line in script.replace(b",", b" ").replace(b";", b"\n").splitlines()]
    return any(
        words[:1] in ([b"import"], [b"from"]) and name.partition(b".")[0] == b"torch"
        for words in lines
        for name in (words[1:2] if b"from" in words else words[1:])
    )


def borrowed() -> list[str]:
    return os.environ.get(LENT, "").splitlines()


def has_torch() -> bool:
    return "torch" in sys.modules or LENT in os.environ


def importer() -> str:
    """The file whose import is being served."""
    frame = sys._getframe()
    while frame.f_back and (
        frame.f_globals is globals() or str(frame.f_globals.get("__name__")).startswith("importlib")
    ):
        frame = frame.f_back
    return os.path.abspath(frame.f_globals.get("__file__") or "setup.py")


def is_of_project(path: str) -> bool:
    """A project's directory may hold its virtual environment."""
    inner = os.path.relpath(os.path.realpath(path), os.environ[PROJECT])
    return not inner.startswith("..") and "-packages/" not in inner


def borrow(directories: list[str]) -> None:
    sys.path += [entry for entry in directories if entry not in sys.path]
    os.environ[LENT] = "\n".join(dict.fromkeys([*borrowed(), *directories]))


def supplied(name: str) -> str | None:
    """A directory with the package that has this module. It goes when the line has ended."""
    import atexit
    import shutil
    import subprocess
    import tempfile

    described = lender()
    scratch = described.get("scratch") or tempfile.mkdtemp(prefix="nvcc-shim-")
    if not described:
        atexit.register(shutil.rmtree, scratch, ignore_errors=True)
    directory = os.path.join(scratch, name)
    if not os.path.isdir(directory):
        # uv builds several packages at once, so the directory appears whole or not at all.
        partial = tempfile.mkdtemp(dir=scratch)
        install = described.get("install") or [sys.executable, "-m", "pip", "install", "--no-user"]
        options = ["--quiet", "--no-deps", "--only-binary=:all:", "--target", partial]
        variables = {k: v for k, v in os.environ.items() if k not in (PROJECT, "PYTHONPATH")}
        if subprocess.call([*install, *options, *SUPPLIES[name]], env=variables, stdout=2):
            return None
        if subprocess.call(["mv", "-T", partial, directory], stderr=subprocess.DEVNULL) == 0:
            say(
                f"a build imports {name}, which is not installed; it alone gets {SUPPLIES[name][0]}"
            )
    return directory


def old_packaging_alias() -> ModuleSpec | None:
    """setuptools 70 stopped offering its copy of packaging under pkg_resources."""
    from importlib.machinery import ModuleSpec

    class Alias:
        def create_module(self, spec: object) -> None:
            return None

        def exec_module(self, module: Any) -> None:
            for part in ("markers", "requirements", "specifiers", "utils", "version"):
                sys.modules[module.__name__] = __import__(f"packaging.{part}")

    say("a build imports pkg_resources.packaging, which is gone; it gets packaging itself")
    loader: Any = Alias()
    return ModuleSpec("pkg_resources.packaging", loader)


class Lender:
    """The last finder: it hears only of what the build itself does not have."""

    is_finding = False

    @classmethod
    def find_spec(cls, name: str, path: Any = None, target: object = None) -> ModuleSpec | None:
        is_lendable = not path or name in ("numpy.distutils", "pkg_resources.packaging")
        if cls.is_finding or not is_lendable or PROJECT not in os.environ:
            return None
        cls.is_finding = True
        try:
            uses_torch = name == "torch" or has_torch() or script_imports_torch()
            return cls.find_lent(name, path) if uses_torch else None
        finally:
            cls.is_finding = False

    @staticmethod
    def find_lent(name: str, path: Any) -> ModuleSpec | None:
        from importlib.machinery import PathFinder

        if name == "pkg_resources.packaging":
            return old_packaging_alias() if is_on() else None
        # The build's tools try optional imports, which must not open the environment to them.
        is_asked = name == "torch" or has_torch() or is_of_project(importer())
        paths = [*lender().get("paths", []), *borrowed()] if is_asked and not path else []
        if spec := PathFinder.find_spec(name, paths):
            if name == "torch" or "torch" not in sys.modules:
                say("a build that uses PyTorch may import the environment's packages undeclared")
            borrow(paths)
            return spec
        # PyTorch too tries optional imports. Its old releases cannot do without pkg_resources.
        is_needed = is_of_project(importer()) or (name == "pkg_resources" and is_asked)
        is_needed |= name == "packaging" and "pkg_resources.packaging" in sys.modules
        directory = supplied(name) if name in SUPPLIES and is_needed and is_on() else None
        if not directory:
            return None
        if SUPPLIES[name] == [name]:
            borrow([directory])
        return PathFinder.find_spec(name, [os.path.join(directory, *name.split(".")[:-1])])


class Gate:
    """The first finder: no build may use a PyTorch that its line is about to replace."""

    @staticmethod
    def find_spec(name: str, path: object = None, target: object = None) -> None:
        if name == "torch" and lender().get("is_torch_pending"):
            from .lender import WANTS_TORCH_FIRST

            os._exit(WANTS_TORCH_FIRST)


def install() -> None:
    if Lender not in sys.meta_path:
        sys.meta_path[:] = [Gate, *sys.meta_path, Lender]
