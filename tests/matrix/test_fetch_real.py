import shutil

import pytest
from machine import SITE, write
from real_machine import stored

# The lines of NVIDIA's own profile that matter; conda-forge's has others.
PROFILE = """\
TOP = $(_HERE_)/..
CICC_PATH = $(TOP)/nvvm/bin
NVVMIR_LIBRARY_DIR = $(TOP)/nvvm/libdevice
PATH += $(CICC_PATH):$(_HERE_):
INCLUDES += "-I$(TOP)/$(_TARGET_DIR_)/include" $(_SPACE_)
LIBRARIES =+ $(_SPACE_) "-L$(TOP)/$(_TARGET_DIR_)/lib$(_TARGET_SIZE_)/stubs" "-L$(TOP)/$(_TARGET_DIR_)/lib$(_TARGET_SIZE_)"
"""


def in_archive_layout(conda, folder):
    target = conda / "targets/x86_64-linux"
    shutil.copytree(target / "include", folder / "include")
    shutil.copytree(conda / "nvvm", folder / "nvvm", ignore=shutil.ignore_patterns("lib64"))
    shutil.copytree(target / "lib/stubs", folder / "lib/stubs")
    shutil.copytree(conda / "bin/crt", folder / "bin/crt")
    for library in (target / "lib").glob("libcuda*"):
        shutil.copy(library, folder / "lib", follow_symlinks=False)
    for tool in ("nvcc", "ptxas", "nvlink", "fatbinary", "cudafe++"):
        shutil.copy(conda / "bin" / tool, folder / "bin")
    write(folder / "bin/nvcc.profile", PROFILE)
    return folder


@pytest.mark.parametrize("source", ["conda", "nvidia"])
def test_from_only_cuda_13_to_a_finished_build(real, mirror, source):
    venv = real.torch_venv()
    real.env["VIRTUAL_ENV"] = venv
    if source == "conda":
        real.micromamba()
    else:
        mirror.publish("12.6.3", in_archive_layout(stored("cuda-12.6"), real.root / "published"))
        real.env["NVCC_SHIM_MIRROR"] = mirror.url
    real.shim("fetch", seconds=900)
    install = ["setup.py", "install_lib", "--install-dir", venv / SITE]
    real.run(venv / "bin/python", *install, cwd=real.project())
    assert real.built_with(venv) == "12.6"
    real.nvcc(real.hello())
    assert real.run("./a.out").stdout.split()[0] == "12060"
    real.shim("remove", "12.6")
    assert [toolkit["version"] for toolkit in real.json("list")["toolkits"]] == ["13.0"]


def test_micromamba_asks_the_mirror_among_the_users_channels(real, mirror):
    real.micromamba()
    write(real.home / ".condarc", f"channels: [{mirror.url}/conda-forge]")
    real.shim("fetch", "12.4", status=1)
    assert mirror.requests and all(path.startswith("/conda-forge/") for path in mirror.requests)


def test_a_fetched_gcc_stands_in_for_one_that_is_too_new(real):
    real.install("12.1")
    real.only_fake_compilers()
    real.gcc_14_as("gcc", "g++")
    real.micromamba()
    real.env["NVCC_SHIM_CUDA"] = "12.1"
    assert "fetch --compiler" in real.nvcc(real.hello(), status=1).stderr
    real.shim("fetch", "--compiler", seconds=900)
    real.nvcc(real.hello())
    assert real.run("./a.out").stdout == "12010 12\n"
