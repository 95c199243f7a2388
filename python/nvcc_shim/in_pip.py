"""
Runs inside `pip install`, `pip wheel` and `pip download`. Every Python that pip starts gets the
hook, and a description of this environment to borrow from. Nothing else changes until a build
asks for PyTorch.
"""

from __future__ import annotations

import functools
import importlib
import os
import re
import subprocess
import sys
import tempfile
from collections.abc import Callable
from types import ModuleType
from typing import Any

from . import (
    FOLDER,
    PROJECT,
    ask,
    complain,
    is_on,
    lender,
    lending,
    say,
    setup_options,
    wheel_cache,
)

BOOT = os.path.join(FOLDER, "boot")
# Their releases go in step, so each has a say in which PyTorch the line ends with.
WITH_TORCH = ("torch", "torchvision", "torchaudio")
# For the two pips that take a line's place: "first" installs PyTorch alone, and "second" the rest.
STEP = "_NVCC_SHIM_PIP_STEP"
# Marks the pip that fills a build environment, which borrows from the same lender as its parent.
FOR_BUILD = "_NVCC_SHIM_PIP_FOR_BUILD"


class TorchFirst(BaseException):
    """Ends a line whose build needs the PyTorch that the same line installs."""


def internal(name: str) -> Any:
    return importlib.import_module(f"pip._internal.{name}")


def this_pip() -> list[str]:
    """Some environments have no pip of their own, and a build cannot see the one that they have."""
    home = os.path.dirname(sys.modules["pip"].__path__[0])
    return ["env", f"PYTHONPATH={home}", sys.executable, "-m", "pip"]


def index_options(finder: Any) -> list[str]:
    urls = list(finder.index_urls)
    return [
        f"--index-url={urls[0]}" if urls else "--no-index",
        *(f"--extra-index-url={url}" for url in urls[1:]),
        *(f"--find-links={link}" for link in finder.find_links),
        *(f"--trusted-host={host}" for host in finder.trusted_hosts),
    ]


def name_of(requirement: Any) -> str:
    return (requirement.name or "").lower()


def changes_torch(requirements: list[Any], options: Any) -> bool:
    """Whether the line names PyTorch, and the one that is installed may not be the one it means."""
    elsewhere = ("target_dir", "prefix_path", "root_path", "dry_run")
    if not hasattr(options, "upgrade") or any(getattr(options, n, None) for n in elsewhere):
        return False
    version = lender.installed_torch()
    return any(
        not version
        or options.upgrade
        or each.link
        or not each.specifier.contains(version, prereleases=True)
        for each in requirements
        if name_of(each) == "torch" and not each.constraint and each.match_markers()
    )


def only_torch(requirements: list[Any]) -> list[Any]:
    """The others become constraints, so that PyTorch's dependencies keep their pins and hashes."""
    kept = [
        each
        for each in requirements
        if name_of(each) in WITH_TORCH or (each.name and not each.link and not each.extras)
    ]
    for each in kept:
        each.constraint |= name_of(each) not in WITH_TORCH
    return kept


class Line:
    def __init__(self, command: Any, scratch: str) -> None:
        self.scratch = scratch
        self.step = os.environ.pop(STEP, None)
        self.is_for_build = os.environ.pop(FOR_BUILD, None) is not None
        self.is_torch_pending = self.is_cut_short = False
        cache = internal("cache").SimpleWheelCache
        wheel_cache.attach(cache, internal("wheel_builder"), functools.cache(self.decision))
        command.run = functools.partial(self.run, command.run)
        command.get_requirements = functools.partial(self.requirements, command.get_requirements)
        self.watch_children()
        setup_options.watch_requirements_files(internal("req.req_file"))
        if installer := getattr(internal("build_env"), "InprocessBuildEnvironmentInstaller", None):
            self.watch_installer(installer)

    def decision(self) -> str:
        if self.is_torch_pending:
            raise TorchFirst
        return ask("key", lender.torch_directory()).get("KEY") or "none"

    def requirements(self, read: Any, *args: Any, **kwargs: Any) -> Any:
        requirements = read(*args, **kwargs)
        try:
            return requirements if self.is_for_build else self.take(requirements, *args[1:3])
        except Exception as error:  # A pip that has changed must still install.
            complain(error)
            return requirements

    def take(self, requirements: Any, options: Any, finder: Any) -> Any:
        self.is_torch_pending = not self.step and changes_torch(requirements, options)
        install = [*this_pip(), "install", "--no-user", *index_options(finder)]
        os.environ[lender.VARIABLE] = lender.describe(self.scratch, install, self.is_torch_pending)
        # A pip that still takes these ignores them for a package with a pyproject.toml.
        if given := getattr(options, "global_options", None):
            setup_options.hand_on(given)
        return only_torch(requirements) if self.step == "first" else requirements

    def run(self, run: Any, options: Any, words: Any) -> Any:
        try:
            return run(options, words)
        except TorchFirst:
            self.is_cut_short = True
            return 0

    def constraint_for(self, needs: list[str]) -> str | None:
        """Gives a build this environment's PyTorch, unless it declares that it needs another."""
        parse = importlib.import_module("pip._vendor.packaging.requirements").Requirement
        named = [parse(need) for need in needs if re.match(r"(?i)torch(?![-\w.])", need)]
        named = [each for each in named if not each.marker or each.marker.evaluate()]
        if named and self.is_torch_pending:
            raise TorchFirst
        version = None if self.is_torch_pending or self.is_for_build else lender.installed_torch()
        if not version or any(
            each.url or not each.specifier.contains(version, prereleases=True) for each in named
        ):
            return None
        if named:
            say(f"a build that declares PyTorch gets the environment's {version}, not a download")
        return lender.stand_in(self.scratch, version)

    def adjust(self, words: Any, variables: dict[str, str]) -> Any:
        """Returns the words of one of pip's children, and edits its variables."""
        path = [entry for entry in variables.get("PYTHONPATH", "").split(":") if entry]
        if not any(entry.endswith("/nvcc_shim/boot") for entry in path):
            variables["PYTHONPATH"] = ":".join([BOOT, *path])
        if not isinstance(words, list) or not {"install", "--prefix", "--"} <= set(words):
            return words
        variables[FOR_BUILD] = "1"
        variables.pop(setup_options.VARIABLE, None)
        end = words.index("--")
        constraint = self.constraint_for(words[end + 1 :])
        if not constraint:
            return words
        file = os.path.join(self.scratch, "constraints.txt")
        with open(file, "w") as output:
            output.write(f"{constraint}\n")
        is_new = "_PIP_IN_BUILD_IGNORE_CONSTRAINTS" in variables
        return [*words[:end], "--build-constraint" if is_new else "-c", file, *words[end:]]

    def watch_children(self) -> None:
        line = self

        class Popen(subprocess.Popen):  # type: ignore[type-arg]
            def __init__(self, args: Any, *more: Any, env: Any = None, **kwargs: Any) -> None:
                kwargs["env"] = dict(os.environ if env is None else env)
                super().__init__(line.adjust(args, kwargs["env"]), *more, **kwargs)

            def wait(self, timeout: float | None = None) -> int:
                status = super().wait(timeout)
                if status == lender.WANTS_TORCH_FIRST and line.is_torch_pending:
                    raise TorchFirst
                return status

        subprocess.Popen = Popen  # type: ignore[misc]

    def watch_installer(self, installer: Any) -> None:
        """With --use-feature=inprocess-build-deps there is no child to give the constraint to."""
        install = installer.install

        def constrained(this: Any, needs: Any, *args: Any, **kwargs: Any) -> Any:
            needs, own = list(needs), this._build_constraints
            if constraint := self.constraint_for(needs):
                read = internal("req.constructors").install_req_from_line
                this._build_constraints = [*own, read(constraint, constraint=True)]
            try:
                return install(this, needs, *args, **kwargs)
            finally:
                this._build_constraints = own

        installer.install = constrained


def in_two_steps(words: list[str], variables: dict[str, str]) -> int:
    say("this line installs PyTorch and builds against it, so PyTorch goes first")
    runner = os.path.join(sys.modules["pip"].__path__[0], "__pip-runner__.py")
    words = [sys.executable, *([runner] if os.path.exists(runner) else ["-m", "pip"]), *words]
    status = subprocess.call(words, env={**variables, STEP: "first"})
    return status or subprocess.call(words, env={**variables, STEP: "second"})


def attach(module: ModuleType) -> None:
    main = module.RequirementCommand.main

    def watched_main(command: Any, words: list[str]) -> Any:
        # A pip that a setup.py starts is an installer, and no part of that script.
        os.environ.pop(PROJECT, None)
        os.environ.pop(lending.LENT, None)
        popen, variables = subprocess.Popen, dict(os.environ)
        with tempfile.TemporaryDirectory(prefix="nvcc-shim-") as scratch:
            try:
                line = Line(command, scratch) if is_on() else None
                words = setup_options.with_successors(words, command.parser) if line else words
            except Exception as error:  # A pip that has changed must still install.
                complain(error)
                line = None
            try:
                status = main(command, words)
            finally:
                subprocess.Popen = popen  # type: ignore[misc]
        if line and line.is_cut_short:
            return in_two_steps([command.name, *words], variables)
        return status

    module.RequirementCommand.main = watched_main


def prepare() -> Callable[[ModuleType], None]:
    return attach
