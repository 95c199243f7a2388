import os
import subprocess

import pytest
from machine import quote, script, write

NOBODY = 65534
as_root = pytest.mark.skipif(os.geteuid() != 0, reason="only root can give a file away")

ALWAYS = [
    "cuda = 12.6", "cuda = torch", "match = exact", "search = default", "arch = 8.6", "min_arch = 7.0",
    "gencode = error", "gpus = none", "half_macros = drop", "host_compiler = keep", "threads = 2",
    "launcher = ccache", "fetch = never", "verbose = 1", "log = none", "disable = 1",
]  # fmt: skip
OWN_FILE = [
    "cuda = {outside}/cuda-12.6", "search = {outside}/cuda-12.6", "host_compiler = g++",
    "host_compiler = /usr/bin/g++", "launcher = {outside}/../bin/ccache", "remove = -O*",
    "add = -DA=1 -UB -O3 -std=c++17 -include cstdint --use_fast_math",
    "add = -Xcompiler -fPIC,-Wno-unused -Xptxas=-v", "add = -I~/inc '-I/my headers (é)' -isystem /a;b",
    "add = -DDTYPE=float,my_size=-1.5 -include cuda/std/utility -L/usr/lib -lcublas -Xcompiler=-I,/usr/include,-DA",
    "cxx_add = -O1 -g0 -D A=b -I {outside} -include cstdint -fopenmp -Wall -std=c++20 -lm",
    "cxx_remove = -g",
]  # fmt: skip
CXX_RISKS = [
    "-fplugin=./evil", "-B.", "-B .", "-specs=evil", "--specs=evil", "-wrapper ./evil", "@flags",
    "-D@flags", "-include @flags", "-o x", "-MF x", "-MD", "-Wl,-T,x", "-Wp,-MD,x", "-Wa,-a=x",
    "-Xlinker -plugin=evil", "-Xclang -load", "-fuse-ld=evil", "--ld-path=./evil", "-save-temps",
    "-fdump-tree-all=x", "-fmodule-mapper=|./evil", "--sysroot=.", "--config=./x", "-T x",
]  # fmt: skip
# Each leads to a file of the project's, or is code itself.
BRINGS_CODE = [
    "-include prelude.h", "-include ./new.h", "-include {work}/prelude.h", "-include x/../../prelude.h",
    "-include {outside}/link-in/bin/nvcc", "-include /proc/self/cwd/prelude.h", "-I.", "-Iinc", "-I ..",
    "-isystem inc", "-I{outside}/link-in", "-I{outside}/../work", "-I/", "-I/tmp", "-Llib",
    "-L/usr/../proc/self/cwd", "-l:../../work/evil.so", "-lx/../evil", "-Dputs=system", "-DROOT=../work",
    "'-DPLUGIN=<prelude.h>'", "'-DPLUGIN=\"prelude.h\"'", "'-DA=system(0)'", "'-DF(x)=x'",
]  # fmt: skip
ONLY_FOR_NVCC = [
    "-I/usr/include,inc", "-DA=1,puts=system", "--pre-include=prelude.h", "--library-path lib",
    "-Xcompiler -Iinc", "-Xcompiler=-O2,-I,inc", "-Xcompiler -I", "-Xcompiler -include,prelude.h",
    "-Xcompiler -imacros,prelude.h", "-Xcompiler -Dputs=system", "-Xcompiler evil.o", "-Xlinker evil.o",
    "-Xlinker -rpath=lib", "-Xcompiler -Wl,-rpath,lib", "-Xcompiler @flags", "-optf flags", "-Xptxas evil",
]  # fmt: skip
ONLY_FOR_CXX = [
    "-imacros prelude.h", "-iquote inc", "-idirafter inc", "-isysroot .", "-iprefix .", "-include-pch x",
    "--include=prelude.h", "--include-directory=inc", "-Wl,-rpath,lib", "-Wl,evil.o", "-Wp,-Iinc",
    "-Xlinker evil.o", "-Xpreprocessor -Iinc", "-fprofile-use=x", "-x c", "-I=/work",
]  # fmt: skip
TRUSTED = [
    "cuda = ./kit", "cuda = {work}/kit", "cuda = {outside}/link-in", "cuda = /proc/self/cwd/kit",
    "search = .", "search = {outside}", "search = default:kit", "host_compiler = ./evil",
    "launcher = ./evil", "launcher = ./link-out", "log = out.log", "log = {outside}/out.log",
    "fetch = auto", "add = -ccbin ./evil", "add = -o elsewhere", "add = -optf flags", "add = --run",
    "add = -Xcompiler -fplugin=./evil", "add = -Xcompiler -fPIC,-B.", "add = -Xcompiler -Wl,-T,x",
    "add = -Xlinker -plugin=evil", "add = -Xptxas -o=x", "add = -DA=$(./evil)", "add = -I`./evil`",
    "add = '-DA=;./evil'", "add = -include @flags", "add = -I -fplugin=evil", "add = -keep",
    "add = -MF x", "add = -time x", "add = -ldir=.", "add = --unknown-option",
    "[cuda 12]\nlauncher = ./evil", "launcher = make\nremove = *", "launcher = /usr/bin/env",
    "host_compiler = python3", "host_compiler = gcc-ar", "host_compiler = ./g++", "launcher = ./ccache",
    "cuda = ./wrapper", "add = -Ia,@flags", "cxx_add = -fplugin=./evil",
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
    (machine.work / "g++").symlink_to("/usr/bin/g++")
    (machine.work / "ccache").symlink_to("/usr/bin/env")
    script(
        machine.work / "wrapper/bin/nvcc",
        f'{tell}\nexec {machine.toolkits}/cuda-12.6/bin/nvcc "$@"',
    )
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


@pytest.mark.parametrize("flags", CXX_RISKS)
def test_the_cxx_driver_gets_the_same_care(machine, flags):
    machine.toolkit("12.6")
    machine.rc(f"cxx_add = -O1 {flags}")
    assert "could run a program or write a file" in machine.refusal()


@pytest.mark.parametrize(
    ("key", "lines"), [("add", ONLY_FOR_NVCC), ("cxx_add", ONLY_FOR_CXX)], ids=["nvcc", "c++"]
)
def test_no_flag_brings_a_projects_code_in_until_trusted(machine, project, key, lines):
    write(machine.work / "prelude.h", "")
    for flags in BRINGS_CODE + lines:
        project(f"{key} = -O1 {flags}")
        assert "needs your trust" in machine.refusal(), flags
        machine.compile(NVCC_SHIM_TRUST=machine.work)


def test_a_header_that_the_compiler_would_take_from_its_directory_needs_trust(machine, project):
    project("add = -include cstdint")
    machine.compile()
    below = write(machine.work / "src/cstdint", "").parent
    assert "could bring code" in machine.refusal(cwd=below)


def test_a_search_path_above_the_project_needs_trust(machine):
    machine.toolkit("12.6")
    folder = machine.rc("add = -I~ -include download/prelude.h", machine.home / "download").parent
    assert "could bring code" in machine.refusal(cwd=folder)


@pytest.mark.parametrize(
    ("folder", "line", "toolkit", "needs_trust"),
    [
        ("home/download/src", "cuda = ../tools", "home/download/tools", True),
        ("work/a/b", "cuda = ../../tools", "work/tools", True),
        ("work/src", "search = ..", "work/tools", True),
        ("home/download", "search = ~", "home/download", True),
        ("home/project", "cuda = ~/tools", "home/tools", False),
        ("home/project", "search = ~", "home/tools", False),
        ("home/project", "cuda = ../../opt/tools", "opt/tools", False),
        # The shim finds these by itself: by the user's own `search`, and in a usual place.
        ("cuda/project", "cuda = ../tools", "cuda/tools", False),
        ("home/.local/project", "cuda = ../cuda-12.1", "home/.local/cuda-12.1", False),
    ],
)
def test_what_shares_a_folder_with_the_file_needs_trust(
    machine, folder, line, toolkit, needs_trust
):
    root = machine.toolkit("12.1", machine.root / toolkit)
    folder = machine.rc(line, machine.root / folder).parent
    if line.startswith("search"):
        machine.env["NVCC_SHIM_SEARCH"] = None
    if needs_trust:
        message = machine.refusal("--version", cwd=folder)
        assert machine.probes() == []
        machine.sh(message.split("fix:")[1])
    assert machine.compile(cwd=folder).root == root


def test_another_program_cannot_pass_for_a_toolkits_nvcc(machine, project):
    project("cuda = ./link-out")
    assert "env is no nvcc" in machine.refusal()


def test_a_compiler_on_path_that_lies_beside_the_file_needs_trust(machine, project):
    machine.compiler("g++-12", 12, machine.work / "tools")
    machine.next_on_path("tools")
    project("host_compiler = g++-12")
    assert "could have come with this file" in machine.refusal()


@pytest.mark.parametrize("name", ["$(touch ran)", "`touch ran`", 'a"b'])
def test_a_folders_name_does_not_get_into_nvccs_shell(machine, name):
    machine.toolkit("12.6")
    folder = machine.rc("add = -Iinc", machine.work / name).parent
    assert machine.compile("-c", cwd=folder, NVCC_SHIM_TRUST=folder).args == ["-c", "-I./inc"]
    machine.rc(f"add = {quote(f'-I/opt/{name}')}", folder)
    assert "could run a program" in machine.refusal(cwd=folder)


def test_pin_trusts_the_path_that_was_typed_and_no_other_line(machine, project):
    project("add = -O2")
    machine.shim("pin", "./kit")
    assert machine.compile().root == machine.work / "kit"
    project("[cuda 12]\nlauncher = ./evil")
    machine.shim("pin", "./kit")
    assert "needs your trust" in machine.refusal()


def test_the_rules_see_the_command_as_remove_left_it(machine):
    machine.toolkit("12.1")
    machine.only_fake_compilers()
    machine.compiler("gcc", 14)
    suited = machine.compiler("g++-12", 12)
    machine.rc("remove = -v -allow-unsupported-compiler")
    call = machine.compile("-v", "-allow-unsupported-compiler", "-c", "a.cu")
    assert call.args == ["-c", "a.cu", "-ccbin", str(suited)] and "dropped -v" in call.stderr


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
    assert once == twice and f"\0CUDA_HOME={state}/installs/" in once
    assert subprocess.run(["find", machine.root, "-name", "ran"], capture_output=True).stdout == b""
