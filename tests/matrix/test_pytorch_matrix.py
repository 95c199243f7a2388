"""Real PyTorch builds with other toolkits, compilers, installers and an old PyTorch."""

import pytest
from machine import SITE
from real_machine import OLD_TORCH, stored

RUN = ["nvcc-shim", "run", "--"]


def setup_py(venv):
    """Where pip is not the matter, this installs the module with one import of PyTorch for pip's two."""
    return [venv / "bin/python", "setup.py", "install_lib", "--install-dir", venv / SITE]


def test_pips_isolated_build_from_a_git_url(real, venv):
    outer = real.torch_venv(OLD_TORCH, "outer")
    real.install("11.8")
    real.run(
        outer / "bin/pip", "install", "--target", venv / SITE, real.isolated_project(), seconds=600
    )
    assert real.built_with(venv) == "12.6"


def test_pips_isolation_by_a_venv(real, venv):
    install = [venv / "bin/pip", "install", "--no-deps", "--use-feature=venv-isolation"]
    real.shim("run", "--", *install, real.project(), CUDA_HOME=real.system, seconds=600)
    assert real.built_with(venv) == "12.6"


def test_a_pin_where_pip_was_typed_and_a_kept_build_folder(real, venv):
    real.install("12.1")
    project = real.project()
    for version in ("12.1", "12.6"):
        folder = real.root / f"pinned-{version}"
        folder.mkdir()
        real.shim("pin", version, cwd=folder)
    for version in ("12.1", "12.6"):
        real.pip(venv, project, cwd=real.root / f"pinned-{version}")
        assert real.built_with(venv) == version and (project / "build").is_dir()


def test_pytorch_for_11_7_builds_with_debians_11_8(real):
    real.next_on_path(real.install("12.1") / "bin")
    real.install("11.8")
    venv = real.torch_venv(OLD_TORCH)
    real.run(*setup_py(venv), cwd=real.project())
    assert real.built_with(venv) == "11.8"


@pytest.mark.parametrize("way", ["run", "hook"])
def test_uv(real, venv, way):
    install = [real.tool("uv"), "pip", "install", "--no-deps", "--python", venv]
    real.env["CUDA_HOME"] = real.system
    if way == "run":
        real.shim("run", "--", *install, real.project(), seconds=600)
    else:
        real.shim("enable", "--python", venv)
        real.run(
            *install, "--no-build-isolation", f"git+file://{real.project(git=True)}", seconds=600
        )
    assert real.built_with(venv) == "12.6"


def test_uvs_isolated_build_by_path_alone(real, venv):
    real.run(
        real.tool("uv"),
        "pip",
        "install",
        "--no-deps",
        "--python",
        venv,
        real.isolated_project(),
        seconds=600,
    )
    assert real.built_with(venv) == "12.6"


def test_gcc_14_as_the_default_with_cuda_12_1(real):
    real.install("12.1")
    real.gcc_14_as("gcc", "cc", "g++", "c++")
    direct = real.run(stored("cuda-12.1") / "bin/nvcc", real.hello(), status=None)
    assert direct.returncode and "unsupported GNU version" in direct.text
    real.nvcc(real.hello(), NVCC_SHIM_CUDA="12.1")
    assert real.run("./a.out").stdout == "12010 12\n"
    venv = real.torch_venv()
    real.run(*RUN, *setup_py(venv), cwd=real.project())
    assert real.built_with(venv) == "12.1"


def test_two_builds_at_once_each_get_their_own_toolkit(real, venv):
    real.install("11.8")
    venvs = {"12.6": venv, "11.8": real.torch_venv(OLD_TORCH, "old")}
    real.shim("enable", "--python", venvs["11.8"])
    builds = [
        real.start(
            *before, *setup_py(venvs[version]), cwd=real.project(version), CUDA_HOME=real.system
        )
        for version, before in [("12.6", RUN), ("11.8", [])]
    ]
    for build in builds:
        assert (build.communicate(timeout=900), build.returncode)[1] == 0
    assert {version: real.built_with(own) for version, own in venvs.items()} == {
        v: v for v in venvs
    }


def test_a_kept_module_built_without_ninja_follows_the_toolkit(real, venv):
    real.install("12.9")
    project = real.project()
    for release in ("12.6", "12.9"):
        run = ["nvcc-shim", "run", "--cuda", release, "--"]
        real.run(*run, *setup_py(venv), cwd=project, PROBE_NO_NINJA=1, NVCC_SHIM_CXX_ADD="-DSEEN")
        assert real.built_with(venv) == release
    assert any("module.cpp" in e["subject"] and "-DSEEN" in e["text"] for e in real.json("log"))


def test_a_hard_coded_include_directory_of_another_release(real, venv):
    real.work = real.project()
    real.env["PROBE_INCLUDE"] = real.system / "targets/x86_64-linux/include"
    said = real.run(*setup_py(venv), status=1).text
    real.sh(said.split("fix:")[1].splitlines()[0])
    assert real.built_with(venv) == "12.6"


def test_clang_as_cxx_passes_pytorchs_checks_behind_the_driver(real, venv):
    said = real.run(*RUN, *setup_py(venv), cwd=real.project(), CXX="clang++").text
    (module,) = (venv / SITE).glob("shim_probe*.so")
    assert real.built_with(venv) == "12.6" and b"clang version" in module.read_bytes()
    assert "not compatible" not in said and "Error checking" not in said
