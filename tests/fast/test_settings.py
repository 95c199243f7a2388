import os
import shlex

import pytest
from machine import ROOT, write

CLEAN = "# pin\ncuda = 12.1\nadd = -O2 -DA=1\n[cuda 12]\narch = 8.0 8.6\n"
SAVED = {
    "crlf": CLEAN.replace("\n", "\r\n"),
    "cr": CLEAN.replace("\n", "\r"),
    "bom": "\ufeff" + CLEAN.removeprefix("# pin\n"),
    "utf-16": CLEAN.encode("utf-16"),
    "utf-16-be": ("\ufeff" + CLEAN).encode("utf-16-be"),
    "utf-16-bare": CLEAN.encode("utf-16-le"),
    "latin-1 comment": ("# é\n" + CLEAN).encode("latin-1"),
    "case": "[NVCC]\nCUDA = CU121\nAdd = -O2 -DA=1\n[CUDA 12]\nARCH = SM_80 SM_86\n",
    "colon": CLEAN.replace(" =", ":"),
    "quotes": 'cuda = "12.1"\nadd = \'-O2 -DA=1\'\n[cuda 12]\narch = "8.0;8.6"\n',
    "curly": "cuda = “12.1”\nadd = ‘-O2 -DA=1’\n[cuda 12]\narch = “8.0, 8.6”\n",
    "indented": CLEAN.replace("\n", "\n \t"),
    "no-break spaces": CLEAN.replace(" ", "\u00a0"),
    "comments": "cuda = 12.1 # it's\nadd = -O2 -DA=1 ; b\n[cuda 12] # c\narch = 8.0 ; 8.6 # d\n",
    "remark": CLEAN.replace("8.0 8.6", "8.0 ; 8.6 ; for the cluster; 9.0 later"),
    "long indent": CLEAN.replace("\n", "\n" + " " * 300),
    "long gaps": CLEAN.replace("= ", "=" + " " * 300).replace("]", "] # " + "x" * 300),
    "dashes": CLEAN.replace("-", "–"),
    "mixed quotes": CLEAN.replace("12.1", '"12.1” # it’s').replace("-DA=1", "-D‘A=1’"),
    "no last newline": CLEAN.rstrip(),
    "long comment": f"# {'x' * 5000}\n{CLEAN}",
    "repeated add": CLEAN.replace(" -DA=1", "\nadd=-DA=1"),
}
BUILD = ["-gencode=arch=compute_70,code=[sm_70,sm_80,sm_86]"]


@pytest.fixture(autouse=True)
def toolkits(machine):
    return {version: machine.toolkit(version) for version in ("12.1", "12.6", "13.0")}


# qemu finds no iconv modules for the other processor.
@pytest.mark.parametrize(
    "form", [pytest.param(form, marks=[pytest.mark.native] * ("utf-16" in form)) for form in SAVED]
)
def test_a_file_as_people_save_it_reads_like_the_clean_one(machine, toolkits, form):
    machine.rc(SAVED[form])
    call = machine.compile(*BUILD)
    assert call.root == toolkits["12.1"]
    assert call.args == ["-gencode=arch=compute_70,code=[sm_80,sm_86]", "-O2", "-DA=1"]
    machine.shim("pin", "12.6")
    assert machine.compile(*BUILD).args == call.args
    assert machine.compile().root == toolkits["12.6"]


@pytest.mark.parametrize("size", [197, 198, 199, 300])
def test_a_key_that_fills_inihs_buffer_is_refused_by_its_line(machine, size):
    machine.toolkit("12.6")
    machine.rc(f"\n{'k' * size}=1\n\narch = 8.0\n")
    assert ".nvccrc:2:" in machine.refusal()


def test_a_long_line_is_read_whole(machine):
    flags = [f"-DNAME_{number}=1" for number in range(2000)]
    machine.rc("add = " + " ".join(flags))
    assert machine.compile("-c").args == ["-c", *flags]


@pytest.mark.parametrize(
    ("line", "said"),
    [
        ("cdua = 12.6", "did you mean 'cuda'"),
        ("cuda_version = 12.6", "did you mean 'cuda'"),
        ("NVCC_SHIM_ARCH = 8.6", "did you mean 'arch'"),
        ("gencode = repiar", "did you mean 'repair'"),
        ("cuda = latest", "a version such as 12.6"),
        ("cuda =", "missing"),
        ("cuda 12.6", "did you mean 'cuda = 12.6'"),
        ("12.6", "did you mean 'cuda = 12.6'"),
        ("-std=c++17", "did you mean 'add = -std=c++17'"),
        ("[cuda 13", "section"),
        ("[cuda 13] add = -g", "section"),
        ("[gcc]\nadd = -g", "unknown section"),
        ("arch = 12.6", "no such GPU"),
        ("arch = 4090", "not the model of a card"),
        ("min_arch = 7.0 8.0", "one architecture"),
        ("threads = 0", "from 1 to 1024"),
        ("threads = 99999999999999999999", "from 1 to 1024"),
        ("add = -DA='x", "quote is left open"),
        ("add = -include", "lacks its value"),
        ("add = O3", "not a flag"),
        ("k" * 500 + " = 1", "cannot read"),
    ],
)
def test_a_bad_line_names_its_place_and_the_intent(machine, line, said):
    rc = machine.rc(f"# first\n{line}\n")
    message = machine.refusal()
    assert f"{rc}:2" in message and said in message


def test_a_selecting_key_cannot_stand_under_a_toolkit(machine):
    machine.rc("[cuda 13]\ncuda = 12.6")
    assert "top of the file" in machine.refusal()


def test_variables_are_checked_too(machine):
    assert "NVCC_SHIM_MATCH: bad value" in machine.refusal(NVCC_SHIM_MATCH="exakt")
    assert "did you mean NVCC_SHIM_ARCH" in machine.compile(NVCC_SHIM_ARCHS="8.6").stderr


@pytest.mark.parametrize(
    ("make", "said"),
    [
        (lambda path: write(path, "#" * (1 << 20) + "\n"), "larger than 1 MiB"),
        (os.mkfifo, "not a regular file"),
        (lambda path: path.symlink_to(path.name), "loop"),
        (lambda path: path.symlink_to("gone"), "links to nothing"),
        (lambda path: path.symlink_to("/dev/zero"), "not a regular file"),
        (lambda path: path.mkdir(), "directory"),
        (lambda path: write(path, b"cuda = 12.6\0"), "NUL"),
    ],
)
def test_what_is_no_settings_file_is_refused(machine, make, said):
    make(machine.work / ".nvccrc")
    assert said in machine.refusal(seconds=10)


def test_precedence(machine, toolkits):
    write(machine.home / ".config/nvcc-shim/config", "cuda = 12.1\nadd = -g")
    assert machine.compile().root == toolkits["12.1"]
    machine.rc("cuda = 13\nadd = -w", machine.root)
    machine.rc("cuda = 12.6\nadd = -O1")
    assert machine.compile().root == toolkits["12.6"]
    call = machine.compile("-c", NVCC_SHIM_CUDA="13", NVCC_SHIM_ADD="-O2")
    assert (call.root, call.args) == (toolkits["13.0"], ["-c", "-g", "-O1", "-O2"])


def test_sections_apply_only_to_their_toolkit_and_the_narrowest_wins(machine):
    stub = "-static-global-template-stub=false"
    machine.rc(f"threads=4\n[cuda 12.6]\nthreads=2\n[cuda 12]\nthreads=3\n[cuda 13]\nadd={stub}")
    for version, args in [("12.1", ["-t3"]), ("12.6", ["-t2"]), ("13.0", ["-t4", stub])]:
        assert machine.compile("-t9", NVCC_SHIM_CUDA=version).args == args


def test_a_key_set_twice_is_not_passed_over_in_silence(machine):
    machine.rc("cuda = 12.1\ncuda = 12.6")
    assert "line 1 has no effect" in machine.compile().stderr


def test_the_example_file_works(machine, toolkits):
    machine.rc((ROOT / "config/nvccrc.example").read_text())
    call = machine.compile("-Werror", "reorder", "-arch=sm_61")
    assert (call.root, call.args) == (toolkits["12.6"], ["-arch=sm_70", "-lineinfo"])


def test_words_after_an_architecture_are_not_dropped_in_silence(machine):
    machine.rc("arch = 8.0 ; 8.6 for the cluster")
    assert "'8.6 for the cluster' is read as a comment" in machine.compile().stderr


@pytest.mark.parametrize("between", [":", ", ", ",", "; ", " ", " : "])
def test_search_takes_a_list_as_people_type_it(machine, between):
    roots = [
        machine.toolkit("12.2", machine.root / "a b"),
        machine.toolkit("12.4", machine.home / "c"),
    ]
    machine.rc(f"search = {roots[0]}{between}~/c")
    listed = machine.json("list", NVCC_SHIM_SEARCH=None)["toolkits"]
    assert sorted(toolkit["root"] for toolkit in listed) == [str(root) for root in roots]


@pytest.mark.parametrize(
    ("flags", "expected"),
    [
        (
            "-Iinc -I ../inc -isystem=. -Llib",
            "-I{work}/inc -I {root}/inc -isystem={work} -L{work}/lib",
        ),
        ("-I~/inc,inc,/abs/../x", "-I{home}/inc,{work}/inc,/abs/../x"),
        ("-include compat.h -include ./new.h", "-include {work}/compat.h -include {work}/new.h"),
        (
            "-include cstdint -include cuda/std/utility",
            "-include cstdint -include cuda/std/utility",
        ),
        ("-I/o'brien/a -I/o’brien/b # it's", "-I/o'brien/a -I/o’brien/b"),
    ],
)
def test_added_paths_start_from_the_files_folder(machine, flags, expected):
    machine.rc(f"add = {flags}")
    write(machine.work / "compat.h", "")
    (machine.work / "build").mkdir()
    machine.shim("trust")
    args = machine.compile("-c", cwd=machine.work / "build").args
    assert args[1:] == expected.format(**vars(machine)).split()


def test_an_added_path_leaves_out_a_folders_name_that_nvcc_would_mangle(machine):
    folder = machine.rc("add = -Iinc", machine.work / "o'brien, j").parent
    (folder / "build").mkdir()
    machine.shim("trust", cwd=folder)
    assert machine.compile("-c", cwd=folder / "build").args == ["-c", "-I../inc"]


NAMES = ["o'brien", "o’brien", "james'", "a'b'c", "‘x’ “y”", "it's #1", "a ;b", "a 'b", "a\\b"]


@pytest.mark.parametrize("name", NAMES)
def test_pin_keeps_a_path_whatever_it_holds(machine, name):
    root = machine.toolkit("12.2", machine.home / name)
    machine.rc("cuda = 12.1 # it's old")
    machine.shim("pin", root)
    assert machine.compile().root == root
    machine.shim("pin", "12.6")
    assert (machine.work / ".nvccrc").read_text() == "cuda = 12.6 # it's old\n"


@pytest.mark.parametrize(
    ("typed", "name"),
    [("~/o'b", "o'b"), ("~/o’b", "o’b"), ("~/o’b", "o'b"), ("‘~/o’b’", "o’b"), ('"~/o\'b"', "o'b")],
)
def test_an_apostrophe_in_a_path_is_no_quote(machine, typed, name):
    root = machine.toolkit("12.2", machine.home / name)
    machine.rc(f"cuda = {typed} # don't change")
    assert machine.compile().root == root


@pytest.mark.native
@pytest.mark.parametrize("call", ["fchown", "fchmod", "chown", "chmod", "rename"])
def test_a_killed_pin_leaves_a_whole_file_with_its_mode(machine, call):
    rc = machine.rc("cuda = 12.1\n")
    rc.chmod(0o664)
    write(machine.work / "kill.c", f"int raise(int); int {call}(void) {{ return raise(9); }}")
    machine.run("cc", "-shared", "-fPIC", "-o", "kill.so", "kill.c")
    killing = {"LD_PRELOAD": machine.work / "kill.so", "ASAN_OPTIONS": "verify_asan_link_order=0"}
    was_killed = machine.shim("pin", "12.6", status=None, **killing).returncode == -9
    assert was_killed or call in ("chown", "chmod")
    assert rc.read_text() == ("cuda = 12.1\n" if was_killed else "cuda = 12.6\n")
    assert rc.stat().st_mode & 0o777 == 0o664


@pytest.mark.parametrize(
    ("before", "after"),
    [
        (
            "# why\n  CUDA :  12.1   # old\r\nadd = -g",
            "# why\n  CUDA :  12.6   # old\r\nadd = -g\r\n",
        ),
        ("# why\n[cuda 13]\nadd = -g\n", "# why\ncuda = 12.6\n[cuda 13]\nadd = -g\n"),
        ("add = -g", "add = -g\ncuda = 12.6\n"),
    ],
)
def test_pin_edits_in_place(machine, before, after):
    target = write(machine.root / "shared", before)
    target.chmod(0o640)
    (machine.work / ".nvccrc").symlink_to(target)
    assert "wheel cache" in machine.shim("pin", "cu126").stderr
    assert (target.read_bytes().decode(), target.stat().st_mode & 0o777) == (after, 0o640)


def test_pin_defaults_to_what_suits_pytorch_and_leaves_a_broken_file_alone(machine):
    machine.venv(cuda="12.4", activate=True)
    machine.shim("pin")
    assert (machine.work / ".nvccrc").read_text() == "cuda = 12.6\n"
    rc = machine.rc("what is this")
    machine.shim("pin", "12.1", status=1)
    machine.shim("pin", "banana", status=2)
    assert rc.read_text() == "what is this"


def test_verbose_gives_reasons_and_a_command_that_can_be_pasted(machine):
    rc = machine.rc("cuda = 12.6\nverbose = 2")
    call = machine.compile(
        "-arch=sm_35",
        "-DA='b c'\\",
        "x\x1b[2J\n$(id)",
        NVCC_PREPEND_FLAGS="-arch=sm_37",
        SECRET="hunter2",
    )
    assert f"{rc}:1" in call.stderr and "it is not 12.6" in call.stderr
    assert "\x1b" not in call.stderr and "hunter2" not in call.stderr
    machine.sh(call.stderr.split("run: ")[1], NVCC_PREPEND_FLAGS="-arch=sm_37")
    assert (machine.calls()[-1].args, machine.calls()[-1].prepend) == (call.args, "")


def test_log_takes_the_verbose_lines_off_stderr(machine):
    log = machine.root / "shim.log"
    assert machine.compile("-c", NVCC_SHIM_LOG=log, NVCC_SHIM_VERBOSE=1).stderr == ""
    assert shlex.split(log.read_text().split("run: ")[1])[1:] == ["-c"]


@pytest.mark.parametrize(("flag", "verbose"), [("-v", 0), ("--dryrun", 0), ("-c", "quiet")])
def test_probes_and_quiet_calls_tell_only_the_journal(machine, flag, verbose):
    assert machine.compile(flag, "-arch=sm_35", "k\x1b.cu", NVCC_SHIM_VERBOSE=verbose).stderr == ""
    log = machine.shim("log").stdout
    assert "-arch=sm_35 -> -arch=sm_75" in log and "k\\033.cu" in log


@pytest.mark.native
def test_the_journal_stays_small_and_keeps_the_newest(machine):
    add = "-D" + "x" * 1900
    machine.sh(f"for n in $(seq 400); do NVCC_SHIM_ADD={add} nvcc $n.cu || exit; done")
    assert sum(path.stat().st_size for path in machine.state.glob("journal*")) < 520 * 1024
    assert machine.json("log")[-1]["subject"].endswith("/400.cu")
