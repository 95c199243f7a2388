import os
import pty
import re

import pytest
from machine import ROOT, SITE, script, write
from real_machine import stored

INSTALL = ROOT / "install.sh"


def awkward_temporary_folder(machine):
    (machine.root / "my tmp#1").mkdir()
    return machine.root / "my tmp#1"


def test_install_upgrade_and_uninstall(machine):
    machine.toolkit("12.6")
    prefix = machine.root / "my 'shim' $HOME é"
    bashrc = write(machine.home / ".bashrc", "# mine\n")
    machine.env |= {"SHELL": "/bin/bash", "CFLAGS": "-O0", "PATH": "/usr/bin:/bin"}
    machine.env["TMPDIR"] = awkward_temporary_folder(machine)
    terminal, own_end = pty.openpty()
    os.write(terminal, b"y\ny\n")
    for _ in range(2):
        machine.run(INSTALL, "--prefix", prefix, options={"stdin": own_end})
    assert bashrc.read_text().count("export PATH") == 1
    assert "release 12.6" in machine.sh(". ~/.bashrc; nvcc --version").stdout
    assert (prefix / "include/cuda_runtime_api.h").exists()
    own = write(prefix / "bin/own", "")
    machine.run(INSTALL, "--uninstall", "--prefix", prefix)
    assert sorted(prefix.rglob("*")) == [own.parent, own] and bashrc.read_text() == "# mine\n"


@pytest.mark.parametrize("foreign", ["bin/nvcc", "include/cuda.h", "lib64/libc.so", "cures/a.h"])
def test_it_never_overwrites_what_it_did_not_make(machine, foreign):
    path = write(machine.root / "prefix" / foreign, "theirs")
    assert (
        "left alone" in machine.run(INSTALL, "--prefix", machine.root / "prefix", status=1).stderr
    )
    assert path.read_text() == "theirs"


def test_a_missing_library_is_named_with_its_package(machine):
    compiler = script(machine.bin / "fussy-cc", "! grep -q ini.h")
    said = machine.run(INSTALL, "--no-modify-path", status=1, CC=compiler).stderr
    assert "missing: libinih\n" in said and "libinih-dev" in said


def test_make_install_keeps_nvcc_out_of_bin(machine):
    stage = machine.root / "stage dir"
    machine.run("make", "-C", ROOT, "-o", "all", f"DESTDIR={stage}", "PREFIX=/opt/x", "install")
    assert os.listdir(stage / "opt/x/bin") == ["nvcc-shim"]
    machine.toolkit("12.6")
    machine.run(stage / "opt/x/bin/nvcc-shim", "door")
    assert (stage / "opt/x/lib/nvcc-shim/include/cusparse.h").exists()
    assert (stage / "opt/x/share/man/man5/nvccrc.5").exists()


@pytest.mark.parametrize("source", ["wheel", "git"])
def test_the_wheel_cures_a_plain_pip_install_with_a_stale_variable(real, source):
    real.install("12.6")
    venv = real.torch_venv()
    own_nvcc = script(venv / "bin/nvcc", "exit 1")
    checkout = real.root / "checkout"
    listed = real.run(
        "git", "-c", "safe.directory=*", "ls-files", "-co", "--exclude-standard", cwd=ROOT
    ).stdout
    for name in listed.splitlines():
        if (ROOT / name).exists():
            write(checkout / name, (ROOT / name).read_bytes())
    real.commit(checkout)
    real.env |= real.without_shim() | {"CFLAGS": "-O0"}
    if source == "wheel":
        build = [stored("tools") / "bin/pyproject-build", "--no-isolation", checkout]
        real.run(*build, seconds=600, TMPDIR=awkward_temporary_folder(real))
        (wheel,) = checkout.glob("dist/*.whl")
        assert re.fullmatch(r"nvcc_shim-.*-py3-none-manylinux_2_17_\w+\.whl", wheel.name)
    real.run(
        venv / "bin/pip",
        "install",
        wheel if source == "wheel" else f"git+file://{checkout}",
        seconds=600,
    )
    real.run("rm", "-rf", checkout, real.door)
    assert own_nvcc.read_text() == "#!/bin/sh\nexit 1\n"
    assert sorted(path.name for path in (venv / "bin").iterdir()) == [
        "nvcc",
        "nvcc-shim",
        "pip",
        "python",
    ]

    real.env |= {"CUDA_HOME": real.system, "CFLAGS": None}
    url = f"git+file://{real.project(git=True)}"
    if source == "wheel":
        real.pip(venv, url)
    else:
        real.pip(venv, url, before=[venv / "bin/nvcc-shim", "run", "--"])
    assert real.built_with(venv) == "12.6"
    assert "can succeed" in real.run(venv / "bin/nvcc-shim", "doctor").stdout
    real.run(venv / "bin/nvcc-shim", "disable")
    assert (venv / SITE / "nvcc_shim/bin/nvcc").exists() and not (
        venv / SITE / "nvcc_shim.pth"
    ).exists()
