"""Finished objects are reused, by the real ccache, exactly when all of their input is the same."""

import shutil

import pytest
from machine import SITE, STORE, script, torch_include, write

SOURCE = """\
#include <c10/library.h>
extern "C" int printf(const char *, ...);
int main() { int unused; printf("%d %s\\n", at::number() + EXTRA, __FILE__); }
"""
COMPILER = """\
case "$*" in
*" -E "*) ;;
*.ii | *" -c "*) echo >>{root}/compiles; [ ! -e {root}/fault ] || . {root}/fault ;;
esac
exec {real} "$@"
"""


class Builds:
    def __init__(self, machine):
        self.machine, self.compiles = machine, machine.root / "compiles"
        machine.toolkit("12.6")
        (machine.bin / "ccache").symlink_to(STORE / "caches/bin/ccache")
        real = shutil.which("g++")
        script(machine.bin / "c++", COMPILER.format(root=machine.root, real=real))
        self.venv, self.source = self.environment("venv"), SOURCE

    def environment(self, name, number=1):
        venv = self.machine.venv(name, cuda="12.6")
        header = f"namespace at {{ inline int number() {{ return {number}; }} }}\n"
        write(venv / SITE / "torch/include/c10/library.h", header)
        return venv

    def run(self, folder, *flags, venv=None, **env):
        """Returns whether the compiler ran."""
        venv, before = venv or self.venv, write(self.compiles, "")
        source = write(self.machine.root / folder / "a.cpp", self.source)
        words = [torch_include(venv), "-g", "-Wall", "-DEXTRA=0", *flags, "-c", source, "-o", "a.o"]
        code = 'rm -f a.o; "$CXX" "$@" && g++ a.o && ./a.out'
        self.result = self.machine.shim(
            "run", "--", "sh", "-c", code, "sh", *words, cwd=source.parent, VIRTUAL_ENV=venv, **env
        )
        assert self.result.returncode or "unused variable" in self.result.stderr
        return bool(before.read_text())


@pytest.fixture
def builds(machine):
    return Builds(machine)


def test_another_temporary_directory_or_environment_reuses_an_object(builds):
    assert builds.run("tmp/pip-req-build-aaaa")
    assert not builds.run("tmp/pip-req-build-bbbb")
    assert not builds.run("tmp/pip-install-cccc/name_1234", venv=builds.environment("second"))
    assert builds.result.stdout.startswith("1 ")


def test_a_directory_that_lasts_keeps_its_own_name_in_the_object(builds):
    assert builds.run("one") and not builds.run("one") and builds.run("two")
    assert builds.result.stdout.endswith("/two/a.cpp\n")


def test_a_header_a_macro_a_flag_and_a_compiler_each_make_another_object(builds, machine):
    assert builds.run("one")
    assert builds.run("one", venv=builds.environment("second", 2))
    assert builds.run("one", "-UEXTRA", "-DEXTRA=5") and builds.result.stdout.startswith("6 ")
    assert builds.run("one", "-fwrapv")
    write(machine.bin / "c++", (machine.bin / "c++").read_text() + "# a new release\n")
    assert builds.run("one")


def test_a_file_that_needs_a_cure_does_not_fail_a_second_time(builds):
    # This cure reads the source that the error names.
    builds.source = SOURCE + 'using namespace std; void f() { cout << ""; }\n'
    assert builds.run("tmp/pip-req-build-aaaa")
    shutil.rmtree(builds.machine.root / "tmp/pip-req-build-aaaa")
    assert not builds.run("tmp/pip-req-build-bbbb")
    assert "[standard-streams]" in builds.result.stderr
    builds.source = "#include <iostream>\n" + builds.source
    assert builds.run("tmp/pip-req-build-cccc")
    assert "[standard-streams]" not in builds.result.stderr


def test_a_file_that_needs_more_of_the_headers_is_compiled_once(builds):
    include = builds.venv / SITE / "torch/include"
    write(include / "ATen/core/ivalue.h", (include / "c10/library.h").read_text())
    write(include / "c10/library.h", "#include <ATen/core/ivalue.h>\n")
    assert builds.run("one") and not builds.run("one")


def test_a_failure_that_has_passed_does_not_come_back(builds, machine):
    fault = write(machine.root / "fault", "echo 'a.cpp:1: error: no space' >&2; exit 1")
    builds.run("one", status=1)
    write(fault, "echo 'a.cpp:1: error: another' >&2; exit 1")
    builds.run("one", status=1)
    assert "another" in builds.result.stderr and "no space" not in builds.result.stderr
    fault.unlink()
    assert builds.run("one") and not builds.run("one")
    assert not list((machine.root / "tmp").iterdir())


def test_the_users_own_settings_for_ccache_are_left_alone(builds, machine):
    own = {"CCACHE_DIR": machine.root / "own", "CCACHE_RECACHE": 1}
    assert builds.run("one", **own) and not builds.run("one", **own)
    assert not own["CCACHE_DIR"].exists() and builds.run("one", CCACHE_DISABLE=1)


def test_the_cache_can_be_shown_and_emptied(builds, machine):
    builds.run("one")
    assert "of at most 5G\nkept by" in machine.shim("cache").stdout
    assert ": 0M of" in machine.shim("cache", "--clear").stdout
    assert builds.run("one")


def test_a_fetched_ccache_serves_and_can_be_removed(builds, machine):
    (machine.root / "package/bin").mkdir(parents=True)
    (machine.bin / "ccache").rename(machine.root / "package/bin/ccache")
    machine.conda(machine.root / "package")
    machine.shim("fetch", "--ccache")
    assert f"kept by {machine.state}/programs/ccache" in machine.shim("cache").stdout
    assert builds.run("one") and not builds.run("one")
    machine.shim("remove", "ccache")
    assert str(machine.state / "programs") not in machine.shim("cache").stdout
