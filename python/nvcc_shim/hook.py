"""Does what `nvcc-shim run` does, just before PyTorch reads CUDA_HOME. Run by nvcc_shim.pth."""

import os
import subprocess
import sys


def activate(torch_folder: str) -> None:
    program = os.path.join(os.path.dirname(__file__), "bin", "nvcc-shim")
    answer = subprocess.run(
        [program, "hook", torch_folder],
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        check=False,
    )
    if answer.returncode == 0:
        for entry in answer.stdout.split(b"\0")[:-1]:
            name, _, value = entry.partition(b"=")
            os.environb[name] = value


if __name__ == "nvcc_shim_hook":
    try:
        activate(sys.modules["torch"].__path__[0])
    except Exception as error:  # PyTorch must import whatever goes wrong here.
        print(
            f"nvcc-shim: the import hook did nothing: {error}\n"
            f"  fix:     install nvcc-shim again, or delete {os.path.dirname(__file__)}.pth",
            file=sys.stderr,
        )
