"""libraries.sh where nothing can be had. tests/real and tests/matrix take the routes that work."""

import os
import re

import pytest
from installing import INSTALL, built_libraries, no_libraries
from machine import ROOT, script, write


@pytest.fixture(autouse=True)
def offline(machine):
    script(machine.bin / "apt-get", f"touch {machine.root}/asked; echo 'E: no route' >&2; exit 100")
    machine.env |= no_libraries(machine)


def libraries(machine, **how):
    return machine.run("sh", ROOT / "libraries.sh", "private", **how).stderr


def test_the_systems_libraries_are_preferred(machine):
    assert (
        libraries(machine, **built_libraries(machine) | {"NVCC_SHIM_LIBRARY_DOWNLOAD": None}) == ""
    )
    assert not list(machine.work.glob("private/*/*")) and not (machine.root / "asked").exists()


@pytest.mark.parametrize("words", [["--check"], ["--no-modify-path"]])
def test_a_packager_can_forbid_downloads(machine, words):
    forbidden = None if "--check" in words else "never"
    said = machine.run(INSTALL, *words, status=1, NVCC_SHIM_LIBRARY_DOWNLOAD=forbidden).stderr
    assert "missing: libinih libmd libbsd libjansson\n" in said and "sudo " in said
    assert not (machine.root / "asked").exists()


def test_a_slip_in_forbidding_downloads_nothing(machine):
    assert "not auto or never" in libraries(machine, status=1, NVCC_SHIM_LIBRARY_DOWNLOAD="no")
    assert not (machine.root / "asked").exists()


def test_offline_the_error_says_what_to_bring(machine):
    said = libraries(machine, status=1)
    assert "E: no route" in said and "Could not resolve host" in said
    assert len(re.findall(r"\S+\.tar\.[gx]z from https://", said)) == 4
    assert "NVCC_SHIM_LIBRARY_MIRROR" in said and len(os.listdir(machine.work / "private")) == 3


def test_a_tarball_that_is_not_the_release_is_never_unpacked(machine, mirror):
    write(mirror.folder / "inih-r59.tar.gz", "something else")
    for place in (mirror.url, mirror.folder):
        assert "SHA-256" in libraries(machine, status=1, NVCC_SHIM_LIBRARY_MIRROR=place)
    assert not list(machine.work.glob("private/*/*")) and not (machine.root / "asked").exists()


def test_a_missing_compiler_is_not_taken_for_missing_libraries(machine):
    assert "no-cc cannot build a C program" in libraries(machine, status=1, CC="no-cc")
