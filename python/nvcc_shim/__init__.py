"""
The import hook: waits for PyTorch's extension builder, and asks nvcc-shim what a build needs.

Python calls `install` at every start, so this module imports only what is loaded already.
"""

import os
import sys

TYPE_CHECKING = False
if TYPE_CHECKING:
    from importlib.machinery import ModuleSpec

FOLDER = os.path.dirname(__file__)
BUILDER = "torch.utils.cpp_extension"


class Watcher:
    """A finder that takes an interest in one module, and leaves the finding to the others."""

    is_finding = False  # another tool's finder may ask every finder in its turn

    @classmethod
    def find_spec(
        cls, name: str, path: object = None, target: object = None
    ) -> "ModuleSpec | None":
        if name != BUILDER or cls.is_finding:
            return None
        cls.is_finding = True
        try:
            changes = ask("import")
            if not changes:
                return None
            # The program has just brought this file up to date.
            from .builder import spec_for

            return spec_for(path, target, changes)
        except Exception as error:  # PyTorch must import whatever goes wrong here.
            complain(error)
            return None
        finally:
            cls.is_finding = False


def ask(occasion: str) -> "dict[str, str | None]":
    """The variables that a build needs; None unsets. shim/cli/hook.c lists the occasions."""
    import subprocess

    answer = subprocess.run(
        [os.path.join(FOLDER, "bin", "nvcc-shim"), "hook", sys.modules["torch"].__path__[0]],
        env={**os.environ, "_NVCC_SHIM_HOOK": occasion},
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        check=False,
    )
    entries = os.fsdecode(answer.stdout).split("\0")[:-1] if answer.returncode == 0 else []
    parts = [entry.partition("=") for entry in entries]
    return {name: value if has_value else None for name, has_value, value in parts}


def complain(error: Exception) -> None:
    print(
        f"nvcc-shim: the import hook did nothing: {error}\n"
        f"  fix:     install nvcc-shim again, or delete {FOLDER}.pth and {FOLDER}.start",
        file=sys.stderr,
    )


def install() -> None:
    if Watcher not in sys.meta_path:
        sys.meta_path.insert(0, Watcher)
