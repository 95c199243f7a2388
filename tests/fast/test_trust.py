import os
import subprocess

import pytest
from machine import quote, script

NOBODY = 65534
as_root = pytest.mark.skipif(os.geteuid() != 0, reason="only root can give a file away")

ALWAYS = [
    "cuda = 12.6", "cuda = torch", "match = exact", "search = default", "arch = 8.6", "min_arch = 7.0",
    "gencode = error", "gpus = none", "half_macros = drop", "host_compiler = keep", "threads = 2",
    "launcher = ccache", "fetch = never", "verbose = 1", "log = none", "disable = 1",
]  # fmt: skip
OWN_FILE = [
    "cuda = {outside}/cuda-12.6", "search = {outside}", "host_compiler = g++",
    "host_compiler = /usr/bin/g++", "launcher = /usr/bin/env", "remove = -O*",
    "add = -DA=1 -UB -O3 -std=c++17 -Iinclude -include cstdint --use_fast_math",
    "add = -Xcompiler -fPIC,-Wno-unused -Xptxas=-v",
]  # fmt: skip
TRUSTED = [
    "cuda = ./kit", "cuda = {work}/kit", "cuda = {outside}/link-in", "cuda = /proc/self/cwd/kit",
    "search = .", "search = ..", "search = default:kit", "host_compiler = ./evil",
    "launcher = ./evil", "launcher = ./link-out", "log = out.log", "log = {outside}/out.log",
    "fetch = auto", "add = -ccbin ./evil", "add = -o elsewhere", "add = -optf flags", "add = --run",
    "add = -Xcompiler -fplugin=./evil", "add = -Xcompiler -fPIC,-B.", "add = -Xcompiler -Wl,-T,x",
    "add = -Xlinker -plugin=evil", "add = -Xptxas -o=x", "add = -DA=$(./evil)", "add = -I`./evil`",
    "add = '-DA=;./evil'", "add = -include @flags", "add = -I -fplugin=evil", "add = -keep",
    "add = -MF x", "add = -time x", "add = -ldir=.", "add = --unknown-option",
    "[cuda 12]\nlauncher = ./evil",
]  # fmt: skip


@pytest.fixture
def project(machine):
    """Every program in it leaves the file `ran` behind."""
    machine.toolkit("12.6", on_path=True)
    tell = f"touch {quote(machine.root / 'ran')}"
    nvcc = machine.toolkit("12.6", machine.work / "kit") / "bin/nvcc"
    nvcc.write_text(nvcc.read_text().replace("\n", f"\n{tell}\n", 1))
    script(machine.work / "evil", tell)
    script(machine.bin / "ccache", 'exec "$@"')
    (machine.toolkits / "link-in").symlink_to(machine.work / "kit")
    (machine.work / "link-out").symlink_to("/usr/bin/env")
    machine.env["NVCC_SHIM_SEARCH"] = None
    return lambda line: machine.rc(line.format(outside=machine.toolkits, work=machine.work))


def open_to_all(rc):
    rc.chmod(0o666)


def give_away(rc):
    os.chown(rc, NOBODY, NOBODY)


@pytest.mark.parametrize("spoil", [open_to_all, pytest.param(give_away, marks=as_root)])
@pytest.mark.parametrize("line", ALWAYS + OWN_FILE)
def test_own_and_foreign_files(machine, project, line, spoil):
    rc = project(line)
    machine.compile()
    spoil(rc)
    if line in ALWAYS:
        machine.compile()
    else:
        assert "nvcc-shim trust" in machine.refusal()


@pytest.mark.parametrize("line", TRUSTED)
def test_a_cloned_project_runs_and_writes_nothing_until_trusted(machine, project, line):
    project(line)
    before = sorted(machine.work.rglob("*")), sorted(machine.toolkits.iterdir())
    assert "nvcc-shim trust" in machine.refusal("--version")
    assert "nvcc-shim trust" in machine.refusal()
    for command in ("doctor", "list", "env", "which"):
        assert "nvcc-shim trust" in machine.shim(command, status=None).text
    assert not (machine.root / "ran").exists()
    assert (sorted(machine.work.rglob("*")), sorted(machine.toolkits.iterdir())) == before
    machine.shim("trust")
    machine.nvcc("--version")


def test_trust_ends_with_an_edit_but_not_with_a_pin(machine, project):
    rc = project("log = out.log\n")
    machine.shim("trust")
    machine.shim("pin", "12.6")
    machine.compile()
    rc.write_text(rc.read_text() + "# edited\n")
    machine.shim("pin", "12")
    assert "nvcc-shim trust" in machine.refusal()


def test_trusted_folders_come_from_the_environment_only(machine, project):
    project("log = out.log")
    machine.compile(NVCC_SHIM_TRUST=f"/nowhere:{machine.root}")
    machine.refusal(NVCC_SHIM_TRUST=f"{machine.work}-other:.")
    project(f"trust = {machine.root}")
    assert "unknown key" in machine.refusal()


def test_the_whole_checkout_counts_as_inside(machine, project):
    (machine.work / ".git").mkdir()
    deep = machine.rc("cuda = ../kit", machine.work / "sub").parent
    assert "inside the project" in machine.refusal(cwd=deep)


@as_root
def test_a_strangers_file_in_a_sticky_folder_is_skipped(machine, project):
    machine.work.chmod(0o1777)
    give_away(project("launcher = ./evil\ncuda = 11.8"))
    assert machine.compile().stderr == ""


@as_root
def test_a_program_that_a_stranger_owns_needs_trust(machine, project):
    give_away(script(machine.bin / "theirs", 'exec "$@"'))
    project("launcher = theirs")
    assert "another user can change" in machine.refusal()


@pytest.mark.parametrize("shell", ["bash", "zsh", "dash", "fish"])
def test_env_is_safe_to_evaluate_whatever_the_paths_hold(machine, shell):
    machine.toolkit("12.6")
    state = machine.root / "a b'c\"$(touch ran)`touch ran`\\ \n*é!;\\"
    machine.env["LANG"] = "C.UTF-8"  # in the C locale fish itself garbles the é
    load = "nvcc-shim env | source" if shell == "fish" else 'eval "$(nvcc-shim env)"'
    dump = "env -0 | sort -z"
    result = machine.run(
        shell, "-c", f"{load}; {dump}; echo AGAIN; {load}; {dump}; true", NVCC_SHIM_HOME=state
    )
    once, twice = result.stdout.split("AGAIN\n")
    assert once == twice and f"\0CUDA_HOME={state}/views/cuda-12.6-" in once
    assert subprocess.run(["find", machine.root, "-name", "ran"], capture_output=True).stdout == b""
