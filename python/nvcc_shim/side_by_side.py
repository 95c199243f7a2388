"""
Compiles the files of all of a package's extensions side by side.

setuptools takes one extension at a time, and without ninja one file at a time. Here it only says
what it would compile and link. That is carried out at the end, or before an object is overwritten.
"""

from __future__ import annotations

import copy
import functools
import os
import re
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor, as_completed
from contextvars import copy_context
from pathlib import Path
from types import ModuleType
from typing import Any

Job = Callable[[], Any]

# nvcc-shim sets it unless `speed` is off.
PROCESSORS = "_NVCC_SHIM_PROCESSORS"
# Tells the progress line what is to come, in ninja's words.
OBJECTS = "nvcc-shim.objects"
# A build_extension from anywhere else may look at its result.
KNOWN_BUILDERS = ("setuptools", "distutils", "torch", "Cython")


class Batch:
    def __init__(self, directory: str, run_ninja: Callable[..., None], jobs: int) -> None:
        self.directory, self.run_ninja, self.jobs = Path(directory), run_ninja, jobs
        self.empty()

    def empty(self) -> None:
        self.objects: set[str] = set()
        self.compiles: dict[str, Job] = {}
        self.ninja_files: dict[Path, list[bytes]] = {}
        self.links: list[Job] = []

    def claim(self, objects: list[str]) -> None:
        paths = set(map(os.path.abspath, objects))
        if paths & self.objects:
            self.carry_out()
        self.objects |= paths

    def add_compile(self, compiler: Any, obj: str, *args: Any) -> None:
        self.claim([obj])
        # PyTorch lends the compiler to nvcc for the length of this call.
        job = functools.partial(type(compiler)._compile, copy.copy(compiler), obj, *args)
        self.compiles[obj] = job

    def add_ninja(self, build_directory: str, *args: Any, **kwargs: Any) -> None:
        directory = Path(build_directory)
        text = (directory / "build.ninja").read_bytes()
        outputs = re.findall(r"^build (.*?): ", os.fsdecode(text), re.MULTILINE)
        self.claim([str(directory / name.replace("$ ", " ")) for name in outputs])
        self.ninja_files.setdefault(directory, []).append(text)
        job = functools.partial(self.run_ninja, build_directory, *args, **kwargs)
        self.compiles[build_directory] = job

    def add_link(self, compiler: Any, *args: Any, **kwargs: Any) -> None:
        link = type(compiler).link_shared_object
        self.links.append(functools.partial(link, copy.copy(compiler), *args, **kwargs))

    def write_ninja_files(self) -> None:
        """One ninja serves a directory, since two would spoil each other's logs."""
        for directory, texts in self.ninja_files.items():
            names = [f"extension-{index}.ninja" for index in range(len(texts))]
            for name, text in zip(names, texts if len(texts) > 1 else []):
                (directory / name).write_bytes(text)
            merged = "".join(f"subninja {name}\n" for name in names).encode()
            (directory / "build.ninja").write_bytes(merged if len(texts) > 1 else texts[0])

    def carry_out(self) -> None:
        self.write_ninja_files()
        self.directory.mkdir(parents=True, exist_ok=True)
        listing = self.directory / OBJECTS
        listing.write_bytes(os.fsencode("".join(f"build {path}:\n" for path in self.objects)))
        pool = ThreadPoolExecutor(self.jobs)
        try:
            started = [pool.submit(copy_context().run, job) for job in self.compiles.values()]
            for ended in as_completed(started):
                ended.result()
        finally:
            pool.shutdown(cancel_futures=True)
            listing.unlink()
        for link in self.links:
            link()
        self.empty()


def can_wait(command: Any) -> bool:
    """Whether nothing depends on an extension being built as soon as it has been asked for."""
    return (
        command.build_extension.__module__.partition(".")[0] in KNOWN_BUILDERS
        and not command.parallel
        and not any(getattr(extension, "optional", False) for extension in command.extensions)
        and not {"_compile", "compile", "link_shared_object"} & set(vars(command.compiler))
    )


def batched(builder: ModuleType, build_extensions: Callable[[Any], None]) -> Callable[[Any], None]:
    @functools.wraps(build_extensions)
    def build(command: Any) -> None:
        if PROCESSORS not in os.environ or not can_wait(command):
            return build_extensions(command)
        names, compiler = vars(builder), command.compiler
        ceiling = os.environ.get("MAX_JOBS", "")
        jobs = int(ceiling) if ceiling.isdigit() else 0
        batch = Batch(
            command.build_temp, names["_run_ninja_build"], jobs or int(os.environ[PROCESSORS]) + 1
        )
        compiler._compile = functools.partial(batch.add_compile, compiler)
        compiler.link_shared_object = functools.partial(batch.add_link, compiler)
        names["_run_ninja_build"] = batch.add_ninja
        try:
            build_extensions(command)
        finally:
            names["_run_ninja_build"] = batch.run_ninja
            del compiler._compile, compiler.link_shared_object
        return batch.carry_out()

    return build
