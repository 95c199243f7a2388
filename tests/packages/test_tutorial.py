"""The commands of docs/tutorial.md work in their order, on a machine with PyTorch and no toolkit."""

import re
import shutil

from installing import checkout
from machine import ROOT


def test_every_command_of_the_tutorial(real):
    (real.toolkits / "13.0").unlink()
    shutil.rmtree(real.door)
    venv = real.torch_venv()
    real.env["PATH"] = real.env["PATH"].replace(f"{real.system}/bin:", f"{venv}/bin:")
    real.env |= {"VIRTUAL_ENV": venv, "TORCH_CUDA_ARCH_LIST": None, "PIP_NO_CACHE_DIR": "1"}
    url = f"file://{real.commit(checkout(real))}"
    said = ""
    for command in re.findall(r"^\$ (.*)", (ROOT / "docs/tutorial.md").read_text(), re.MULTILINE):
        said += real.sh(f"exec 2>&1; {command.replace('URL', url)}", seconds=3600).stdout
    print(said)
    assert "installed CUDA 12.6" in said and "compiled 3 files" in said
    assert re.search(r"torch-discounted-cumsum .* ok\n", said)
