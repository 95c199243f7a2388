import os
import pty

import pytest
from installing import (
    INSTALL,
    assert_is_whole_package,
    awkward_temporary_folder,
    built_libraries,
    checkout,
    cure_headers,
    no_libraries,
    tree,
)
from machine import ROOT, SITE, script, write


def test_install_upgrade_and_uninstall(machine):
    machine.toolkit("12.6")
    prefix = machine.root / "my 'shim' $HOME é"
    bashrc = write(machine.home / ".bashrc", "# mine\n")
    machine.env |= {"SHELL": "/bin/bash", "PATH": "/usr/bin:/bin", **built_libraries(machine)}
    machine.env["TMPDIR"] = awkward_temporary_folder(machine)
    terminal, own_end = pty.openpty()
    os.write(terminal, b"y\ny\n")
    dates = []
    for _ in range(2):
        machine.run(INSTALL, "--prefix", prefix, options={"stdin": own_end}, seconds=600)
        dates.append({path: path.stat().st_mtime_ns for path in prefix.glob("cures/**/*.*")})
    assert tree(prefix / "cures") == cure_headers() and dates[0] == dates[1]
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


def test_make_install_keeps_nvcc_out_of_bin(machine):
    stage = machine.root / "stage dir"
    machine.run("make", "-C", ROOT, "-o", "all", f"DESTDIR={stage}", "PREFIX=/opt/x", "install")
    assert os.listdir(stage / "opt/x/bin") == ["nvcc-shim"]
    machine.toolkit("12.6")
    machine.run(stage / "opt/x/bin/nvcc-shim", "door")
    assert (stage / "opt/x/lib/nvcc-shim/include/cusparse.h").exists()
    assert (stage / "opt/x/share/man/man5/nvccrc.5").exists()


def test_pip_installs_from_git_with_apts_libraries_and_cures_a_stale_variable(real):
    real.install("12.6")
    venv = real.torch_venv()
    own_nvcc = script(venv / "bin/nvcc", "exit 1")
    source = real.commit(checkout(real))
    real.env |= real.without_shim()
    real.run(venv / "bin/pip", "install", f"git+file://{source}", seconds=600, **no_libraries(real))
    real.run("rm", "-rf", source, real.door)
    assert own_nvcc.read_text() == "#!/bin/sh\nexit 1\n"
    assert sorted(os.listdir(venv / "bin")) == ["nvcc", "nvcc-shim", "pip", "python"]
    package = venv / SITE / "nvcc_shim"
    assert_is_whole_package(package)

    real.env["CUDA_HOME"] = real.system
    real.run(venv / "bin/pip", "install", real.project())
    assert real.built_with(venv) == "12.6"
    assert "can succeed" in real.run(venv / "bin/nvcc-shim", "doctor").stdout
    real.run(venv / "bin/nvcc-shim", "disable")
    assert (package / "bin/nvcc").exists() and not list((venv / SITE).glob("nvcc_shim.*"))
