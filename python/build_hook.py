"""Builds both programs for the wheel. Hatchling runs this."""

import os
import platform
import re
import subprocess
import tempfile
from pathlib import Path
from typing import Any

from hatchling.builders.hooks.plugin.interface import BuildHookInterface


class ProgramsHook(BuildHookInterface):  # type: ignore[type-arg]
    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        self.scratch = tempfile.TemporaryDirectory()
        build = self.make(Path(self.scratch.name))
        program = build / "bin/nvcc-shim"

        for folder in (build / "bin", build / "cures", build / "libraries/licenses"):
            if folder.is_dir():
                build_data["force_include"][str(folder)] = f"nvcc_shim/{folder.name}"
        build_data["shared_scripts"][str(program)] = "nvcc-shim"
        build_data["pure_python"] = False
        build_data["tag"] = f"py3-none-{platform_tag(program.read_bytes())}_{platform.machine()}"

    def make(self, scratch: Path) -> Path:
        # Links keep both folders' names, which may hold spaces, out of make's sight.
        for part in ("Makefile", "VERSION", "libraries.sh", "config", "cures", "python", "shim"):
            (scratch / part).symlink_to(Path(self.root, part))
        # glibc stays outside: under the LGPL, a wheel that held it would also owe its source.
        options = ["BUILD=build", "STATIC=", f"LDFLAGS=-s {os.environ.get('LDFLAGS', '')}"]
        for command in (
            ["sh", "libraries.sh", "--bundle", "build/libraries"],
            ["make", "-s", f"-j{os.cpu_count() or 1}", *options],
        ):
            # The command has said why, and a traceback would bury that.
            if status := subprocess.call(command, cwd=scratch):
                raise SystemExit(status)
        return scratch / "build"

    def finalize(self, version: str, build_data: dict[str, Any], artifact_path: str) -> None:
        self.scratch.cleanup()


def platform_tag(program: bytes) -> str:
    """A program that needs only glibc runs from the newest release that its symbols name."""
    minors = [int(minor) for minor in re.findall(rb"GLIBC_2\.(\d+)", program)]
    needs_more = re.search(rb"lib(inih|bsd|md|jansson)\.so", program)
    return f"manylinux_2_{max(17, *minors)}" if minors and not needs_more else "linux"
