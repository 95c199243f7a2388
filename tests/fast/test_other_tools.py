"""The rules by which setuptools, uv and pyenv choose, where the shim has to choose alike."""

import pytest
from machine import SITE, script, write


@pytest.fixture(autouse=True)
def toolkits(machine):
    for release in ("12.4", "12.6", "13.0"):
        machine.toolkit(release)


def under_run(machine, name, *words, **how):
    script(machine.bin / "uv", f'echo "${name}"')
    return machine.shim("run", "--", "uv", *words, **how).stdout.strip()


def test_a_new_setuptools_keeps_its_cc(machine):
    distutils = machine.venv(cuda="12.6", activate=True) / SITE / "setuptools/_distutils"
    write(distutils / "sysconfig.py", "compiler_so")
    assert "/views/" in under_run(machine, "CC")
    write(distutils / "compilers/C/unix.py", "compiler_so_cxx")
    assert under_run(machine, "CC") == ""


def test_an_old_setuptools_is_found_where_debian_puts_it(machine):
    prefix = machine.venv(cuda="12.6", activate=True)
    write(prefix / "lib/python3/dist-packages/setuptools/_distutils/sysconfig.py", "compiler_so")
    assert "/views/" in under_run(machine, "CC")


def test_uv_takes_a_venv_ahead_of_condas_base_but_not_of_its_other_environments(machine):
    (machine.work / ".venv").symlink_to(machine.venv(cuda="12.6"))
    conda = machine.venv("conda", cuda="12.4")
    assert "cuda-12.4" in under_run(machine, "CUDA_HOME", "pip", "install", CONDA_PREFIX=conda)
    (conda / "condabin").mkdir()
    assert "cuda-12.6" in under_run(machine, "CUDA_HOME", "pip", "install", CONDA_PREFIX=conda)
    (machine.work / ".venv").unlink()
    assert "cuda-12.4" in under_run(machine, "CUDA_HOME", "pip", "install", CONDA_PREFIX=conda)


@pytest.mark.parametrize(("asked", "cuda"), [("3.11", "12.6"), ("3.11.9", "12.4")])
def test_a_prefix_in_python_version_means_the_newest_such_release(machine, asked, cuda):
    machine.venv("pyenv/versions/3.11.9", cuda="12.4")
    machine.venv("pyenv/versions/3.11.10", cuda="12.6")
    machine.lead_path(script(machine.root / "pyenv/shims/python", "exit 1").parent)
    write(machine.work / ".python-version", f"{asked}\n")
    assert f"cuda-{cuda}/" in machine.shim("which").stdout
