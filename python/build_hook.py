"""Builds both programs for the wheel. Hatchling runs this."""

import os
import platform
import subprocess
import tempfile
from typing import Any

from hatchling.builders.hooks.plugin.interface import BuildHookInterface


class ProgramsHook(BuildHookInterface):  # type: ignore[type-arg]
    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        self.scratch = tempfile.TemporaryDirectory()
        subprocess.run(["sh", "install.sh", "--check"], cwd=self.root, check=True)
        # Links keep both folders' names, which may hold spaces, out of make's sight.
        for part in ("Makefile", "VERSION", "config", "python", "shim"):
            os.symlink(os.path.join(self.root, part), os.path.join(self.scratch.name, part))
        make = ["make", "-s", f"-j{os.cpu_count() or 1}", "BUILD=build", "LDFLAGS=-s"]
        subprocess.run(make, cwd=self.scratch.name, check=True)

        programs = os.path.join(self.scratch.name, "build", "bin")
        build_data["force_include"][programs] = "nvcc_shim/bin"
        cures = os.path.join(self.scratch.name, "build", "cures")
        if os.path.isdir(cures):
            build_data["force_include"][cures] = "nvcc_shim/cures"
        build_data["shared_scripts"][os.path.join(programs, "nvcc-shim")] = "nvcc-shim"
        build_data["pure_python"] = False
        build_data["tag"] = "py3-none-" + platform_tag(os.path.join(programs, "nvcc-shim"))

    def finalize(self, version: str, build_data: dict[str, Any], artifact_path: str) -> None:
        self.scratch.cleanup()


def platform_tag(program: str) -> str:
    """A program that names no loader needs nothing of the system's."""
    with open(program, "rb") as file:
        is_static = b"/ld-" not in file.read(4096)
    return ("manylinux_2_17_" if is_static else "linux_") + platform.machine()
