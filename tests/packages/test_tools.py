"""`uv tool` and pipx: as ways to install the shim, and as installers that it leaves unchanged."""

import pytest
from installing import built_libraries, checkout
from machine import SITE, write
from real_machine import dynamic_section

# A package for neither PyTorch nor the shim, whose build only needs a toolkit.
SETUP = """\
import os, setuptools
assert not os.system("nvcc hello.cu -o hello")
setuptools.setup(name="hello", version="1", py_modules=[], data_files=[("bin", ["hello"])])
"""


@pytest.mark.parametrize("tool", ["uv tool", "pipx"])
def test_the_shim_is_installed_as_a_tool_and_then_serves_that_tool(real, tool):
    real.tool("uv")
    own = real.venv("own")
    real.run("uv", "pip", "install", "--python", own, "pipx")
    (real.bin / "pipx").symlink_to(own / "bin/pipx")
    install = [*tool.split(), "install"]
    real.env |= real.without_shim() | {"UV_PYTHON": own / "bin/python"}
    real.lead_path(real.home / ".local/bin")
    real.run(*install, f"git+file://{real.commit(checkout(real))}", **built_libraries(real))

    real.install("12.6")
    real.hello()
    write(real.work / "setup.py", SETUP)
    said = real.run("nvcc-shim", "run", "--cuda", "12.6", "--", *install, real.work).stderr
    assert said.count("runs unchanged") == 1 and real.run("hello").stdout.startswith("12060 ")

    venv = real.torch_venv()
    real.run("nvcc-shim", "run", "--", venv / "bin/pip", "install", real.project())
    assert "libcudart.so.12" in dynamic_section(next((venv / SITE).glob("shim_probe*.so")))
