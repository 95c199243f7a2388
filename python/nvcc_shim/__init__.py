"""
The import hook: does what `nvcc-shim run` does, just before PyTorch reads CUDA_HOME.

Python calls `install` at every start, so this module imports only what is loaded already. It is
one file because pip's isolated builds then take its directory off sys.path.
"""

import os
import sys

FOLDER = os.path.dirname(__file__)


class Watcher:
    """A finder that finds nothing, and so only sees imports go by."""

    @staticmethod
    def find_spec(name: str, path: object = None, target: object = None) -> None:
        if name != "torch.utils.cpp_extension":
            return
        try:
            activate(sys.modules["torch"].__path__[0])
        except Exception as error:  # PyTorch must import whatever goes wrong here.
            print(
                f"nvcc-shim: the import hook did nothing: {error}\n"
                f"  fix:     install nvcc-shim again, or delete {FOLDER}.pth and {FOLDER}.start",
                file=sys.stderr,
            )


def activate(torch_folder: str) -> None:
    import subprocess

    answer = subprocess.run(
        [os.path.join(FOLDER, "bin", "nvcc-shim"), "hook", torch_folder],
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        check=False,
    )
    if answer.returncode != 0:
        return
    for entry in answer.stdout.split(b"\0")[:-1]:
        name, has_value, value = entry.partition(b"=")
        if has_value:
            os.environb[name] = value
        else:
            os.environb.pop(name, None)


def install() -> None:
    if Watcher not in sys.meta_path:
        sys.meta_path.insert(0, Watcher)
