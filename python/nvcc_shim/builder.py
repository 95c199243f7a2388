"""
Hands a build's variables to torch.utils.cpp_extension, and to nothing else in the process.

A setup.py is a build from start to end, so there they go into os.environ. In any other program
only that module sees them, and not while it answers Inductor or another part of PyTorch.
"""

from __future__ import annotations

import functools
import importlib
import inspect
import os
import sys
from collections.abc import Callable, Iterator, MutableMapping
from contextlib import contextmanager
from contextvars import ContextVar
from types import ModuleType
from typing import Any, Optional

from . import BUILDER, ask, complain
from .jit_lock import surviving
from .side_by_side import batched

Changes = dict[str, Optional[str]]
Function = Callable[..., Any]

# nvcc-shim's whole answer at the import, where the process is no setup.py.
ASK_LATER: Changes = {"_NVCC_SHIM_LATER": None}
# Their compilers take paths from the builder, but build no extension.
BYSTANDERS = ("torch", "triton")
# Each takes a `build_directory`. The first calls the second, which setuptools' builds call too.
BUILD_FUNCTIONS = ("_write_ninja_file_and_build_library", "_run_ninja_build")


def apply(changes: Changes, variables: MutableMapping[str, str]) -> None:
    for name, value in changes.items():
        if value is None:
            variables.pop(name, None)
        else:
            variables[name] = value


def caller_is_bystander() -> bool:
    frame = sys._getframe()
    while frame.f_back and frame.f_globals.get("__name__") in (__name__, BUILDER):
        frame = frame.f_back
    return str(frame.f_globals.get("__name__")).partition(".")[0] in BYSTANDERS


class Builds:
    """Knows which variables the builder is to see at this moment, in this thread."""

    def __init__(self, is_setup: bool) -> None:
        # The directory of the running build, and what os.environ lacks for it.
        self.running: ContextVar[tuple[str, Changes] | None] = ContextVar(
            "build", default=("", {}) if is_setup else None
        )
        self.latest: tuple[dict[str, str], Changes] | None = None

    def ask(self, occasion: str) -> Changes:
        try:
            changes = ask(occasion)
        except OSError as error:
            complain(error)
            changes = {}
        self.latest = (dict(os.environ), changes)
        return changes

    def changes(self) -> Changes:
        if running := self.running.get():
            return running[1]
        if caller_is_bystander():
            return {}
        if self.latest and self.latest[0] == os.environ:
            return self.latest[1]
        return self.ask("question")

    @contextmanager
    def entered(self, directory: str, changes: Changes) -> Iterator[None]:
        token = self.running.set((directory, changes))
        try:
            yield
        finally:
            self.running.reset(token)

    def in_its_directory(self, function: Function) -> Function:
        """nvcc-shim hears of each directory before ninja looks at the objects in it."""
        signature = inspect.signature(function)

        @functools.wraps(function)
        def build(*args: Any, **kwargs: Any) -> Any:
            given = signature.bind(*args, **kwargs).arguments["build_directory"]
            directory, outer = os.path.realpath(given), self.running.get()
            changes = {} if outer and outer[0] == directory else self.ask(directory)
            with self.entered(directory, outer[1] if outer else changes):
                return function(*args, **kwargs)

        return build


class BuildersOs:
    """What the builder knows as `os`."""

    def __init__(self, builds: Builds) -> None:
        self.builds = builds

    def __getattr__(self, name: str) -> Any:
        return getattr(os, name)

    @property
    def environ(self) -> dict[str, str]:
        variables = dict(os.environ)
        apply(self.builds.changes(), variables)
        return variables

    def getenv(self, key: str, default: str | None = None) -> str | None:
        return self.environ.get(key, default)


def lend_cuda_home(module: ModuleType, builds: Builds) -> None:
    """The builder finds CUDA_HOME once, at its import. Packages read it there, as Inductor does."""
    names = vars(module)
    found = names["CUDA_HOME"]

    class Builder(ModuleType):
        @property
        def CUDA_HOME(self) -> Any:
            # A value that the program itself has put there stays.
            own = names["CUDA_HOME"]
            return builds.changes().get("CUDA_HOME", own) if own == found else own

        @CUDA_HOME.setter
        def CUDA_HOME(self, value: Any) -> None:
            nonlocal found
            found = value if caller_is_bystander() else found
            names["CUDA_HOME"] = value

        def __reduce__(self) -> tuple[Function, tuple[str]]:
            # cloudpickle knows a module by its exact type.
            return importlib.import_module, (BUILDER,)

    module.__class__ = Builder

    def joining(join: Function) -> Function:
        @functools.wraps(join)
        def joined(*paths: str) -> Any:
            home = module.CUDA_HOME
            return join(*paths) if home is None else os.path.join(home, *paths)

        return joined

    wrap(module, "_join_cuda_home", joining)


def lend_to_setuptools(module: ModuleType, command: Any, builds: Builds) -> None:
    """setuptools reads os.environ itself, so that changes for as long as BuildExtension runs."""
    names = vars(module)

    def run(self: Any) -> None:
        directory = os.getcwd()
        changes = builds.ask(directory)
        before, home = {name: os.environ.get(name) for name in changes}, names["CUDA_HOME"]
        with builds.entered(directory, changes):
            names["CUDA_HOME"] = module.CUDA_HOME
        apply(changes, os.environ)
        try:
            with builds.entered(directory, {}):
                super(command, self).run()
        finally:
            apply(before, os.environ)
            names["CUDA_HOME"] = home

    command.run = run


def wrap(owner: object, name: str, wrapper: Callable[[Function], Function]) -> None:
    if name in vars(owner):
        setattr(owner, name, wrapper(vars(owner)[name]))


def attach(module: ModuleType, is_setup: bool) -> None:
    builds = Builds(is_setup)
    for name in BUILD_FUNCTIONS:
        wrap(module, name, builds.in_its_directory)
    wrap(module, "FileBaton", surviving)
    # New releases hold this class under a private name until it is asked for.
    classes = [value for value in vars(module).values() if isinstance(value, type)]
    commands = {command for command in classes if command.__name__ == "BuildExtension"}
    for command in commands:
        wrap(command, "build_extensions", functools.partial(batched, module))
    if is_setup:
        return
    lend_cuda_home(module, builds)
    vars(module)["os"] = BuildersOs(builds)
    for command in commands:
        lend_to_setuptools(module, command, builds)


def prepare(changes: Changes) -> Callable[[ModuleType], None] | None:
    """`changes` is what nvcc-shim answered at the import."""
    is_setup = changes != ASK_LATER
    if is_setup:
        apply(changes, os.environ)
    return functools.partial(attach, is_setup=is_setup) if changes else None
