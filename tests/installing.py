"""What the tests of install.sh, the wheel and libraries.sh share."""

import os
import shutil

from machine import ROOT, script, write
from real_machine import dynamic_section

INSTALL = ROOT / "install.sh"
HEADERS = {"inih": "ini.h", "md": "sha2.h", "bsd": "bsd/stdlib.h", "jansson": "jansson.h"}


def tree(folder):
    files = (path for path in folder.rglob("*") if path.is_file())
    return {path.relative_to(folder): path.read_bytes() for path in files}


def cure_headers():
    return {k: v for folder in ROOT.glob("cures/*/include") for k, v in tree(folder).items()}


def awkward_temporary_folder(machine):
    (machine.root / "my tmp#1").mkdir()
    return machine.root / "my tmp#1"


def checkout(machine):
    """A copy of what a build needs."""
    folder = machine.root / "checkout"
    left_out = shutil.ignore_patterns(".git", ".*_cache", "build", "dist", "tests")
    return shutil.copytree(
        ROOT,
        folder,
        ignore=lambda at, names: left_out(at, names) if at == str(ROOT) else {"__pycache__"},
    )


def built_libraries(machine):
    """Variables that make the libraries of this checkout's own build the system's."""
    link = machine.root / "libraries"
    link.symlink_to(ROOT / "build/libraries")
    flags = {"CPPFLAGS": f"-isystem {link}/include", "LDFLAGS": f"-L{link}/lib", "CFLAGS": "-O0"}
    return flags | {"NVCC_SHIM_LIBRARY_DOWNLOAD": "never"}


def no_libraries(machine, names=HEADERS):
    """Variables that hide the system's headers, and a curl that stays on this machine."""
    for name in names:
        write(machine.root / "hidden" / HEADERS[name], "#error hidden\n")
    script(
        machine.root / "offline/curl",
        f'case "$*" in *" http://127.0.0.1:"*) exec {shutil.which("curl")} "$@" ;; esac\n'
        "echo 'curl: (6) Could not resolve host' >&2; exit 6",
    )
    return {
        "CPPFLAGS": f"-isystem {machine.root}/hidden",
        "CFLAGS": "-O0",
        "PATH": f"{machine.root}/offline:{machine.env['PATH']}",
    }


def assert_is_whole_package(package):
    """Each library is inside with its notice, and glibc is outside."""
    assert sorted(os.listdir(package / "licenses")) == sorted(f"lib{name}" for name in HEADERS)
    assert all(b"Copyright" in notice for notice in tree(package / "licenses").values())
    for program in ("nvcc", "nvcc-shim"):
        needs = dynamic_section(package / "bin" / program)
        assert "libc.so.6" in needs and not [name for name in HEADERS if f"lib{name}." in needs]
    assert tree(package / "cures") == cure_headers()
    assert (package / "boot/sitecustomize.py").exists()
