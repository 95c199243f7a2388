"""The retry, on a fake nvcc that fails with real compilers' words; the table; and `doctor FILE`."""

import fnmatch
import os
import re
import runpy
import subprocess
import sys

import pytest
from cure_cases import CURES, all_cases, cures_in_journal, table
from machine import HALF_MACROS, ROOT, SITE, quote, torch_include, write

LOGS = sorted(CURES.glob("*/example*.log"))
HALF_ARGS = [*HALF_MACROS, "-c", "a.cu"]
CONVERSION = 'a.cu(3): error: no suitable conversion function from "__half" to "float" exists'
OPERATOR = (
    'a.cu(3): error: no operator "*" matches these operands\n'
    "            operand types are: __half * __half"
)
UINT32 = 'a.cu(1): error: identifier "uint32_t" is undefined'
TYPO = 'a.cu(9): error: identifier "count" is undefined'
DISPATCH = (
    'a.cu(5): error: no suitable conversion function from "const at::DeprecatedTypeProperties" to '
    '"c10::ScalarType" exists'
)


@pytest.fixture(autouse=True)
def toolkit(machine):
    return machine.toolkit("12.6")


@pytest.fixture
def torch(machine):
    venv = machine.venv(cuda="12.6")
    write(venv / SITE / "torch/include/ATen/ATen.h", "#error C++17 or later compatible compiler")
    return torch_include(venv)


def fails(*faults):
    """Each fault is (when, errors). It shows while the arguments hold `when`, or, for `!when`,
    until they do. An error that is fatal hides the later ones."""
    code = "failed=\n"
    for when, errors in faults:
        show = f"printf '%s\\n' {quote(errors)} >&2; failed=1{'; exit 2' * ('fatal' in errors)}"
        arms = f"*{quote(when[1:])}*) ;; *)" if when[0] == "!" else f"*{quote(when)}*)"
        code += f'case "$*" in {arms} {show} ;; esac\n'
    return {"FAKE_NVCC": code + '[ -z "$failed" ] || { echo "try $#"; exit 2; }; echo done'}


def added(machine):
    first, *_, last = machine.calls()
    return [word.split("/cures/")[-1] for word in last.args if word not in first.args]


@pytest.mark.parametrize(
    ("errors", "header"),
    [
        (UINT32, "cstdint"),
        ('a.cu(2): error #20-D: namespace "std" has no member "uintptr_t"', "cstdint"),
        ('/a b/a.cu(2): error: incomplete type "std::ostringstream" is not allowed', "sstream"),
        ("a.cpp:4:6: error: ‘unique_ptr’ in namespace ‘std’ does not name a template type", "memory"),
        ("a.cpp:4:6: error: 'std::uint8_t' has not been declared", "cstdint"),
        ("a.cpp:4:6: error: ‘sort’ is not a member of ‘std’; did you mean ‘qsort’?", "algorithm"),
        ("a.cpp:4:6: error: variable ‘std::array<int, 3> a’ has initializer but incomplete type", "array"),
        ("a.cpp:6:21: error: use of undeclared identifier 'FLT_MAX'\n  f(FLT_MAX);\n    ^", "cfloat"),
        ("a.cpp:6:21: error: no template named 'vector' in namespace 'std'", "vector"),
        ("\033[01m\033[Ka.cpp:3:1:\033[m\033[K \033[01;31m\033[Kerror: \033[m\033[K‘\033]8;;https://gcc.invalid\033\\uint32_t\033]8;;\a’ does not name a type", "cstdint"),
        ("a.cpp:3:1: Fehler: »vector« ist kein Element von »std«", "vector"),
        ("a.cpp:3:1: erreur: «\u00a0FLT_MAX\u00a0» n'a pas été déclaré dans cette portée", "cfloat"),
        ("a.cpp:3:1: ошибка: нет декларации «FLT_MAX» в этой области видимости", "cfloat"),
        ("a.cpp:3:1: 错误：‘vector’不是‘std’的成员", "vector"),
        ("a.cpp:4:6: error: ‘sqrt’ is not a member of ‘std’", "standard/cmath"),
        ('a.cu(2): error: namespace "thrust" has no member "distance"', "thrust/distance.h"),
        ('a.cu(2): error: namespace "cub" has no member "Max"', "cuda/cub_names.h"),
    ],
)  # fmt: skip
def test_a_missing_name_costs_one_more_compile(machine, errors, header):
    result = machine.nvcc("-c", "a.cu", **fails(("!-include", errors)))
    assert added(machine) == ["-include", header] and len(machine.calls()) == 2
    assert result.stdout == "done\n" and errors not in result.stderr


@pytest.mark.parametrize(
    "errors",
    [
        TYPO,
        'a.cu(1): error: expected a ";"',
        f"{TYPO}\n  count; // {UINT32}\n  ^",
        f"a.cpp:1:1: error: expected ‘;’\n    1 | // {UINT32}\n      |   ^~~",
        "a.cpp:1:1: error: ‘vectr’ is not a member of ‘std’; did you mean ‘vector’?",
        "a.cpp:1:1: error: ‘uint32_tt’ does not name a type; did you mean ‘uint32_t’?",
        "a.cpp:1:1: error: expected initializer before ‘uint32_t’",
        "a.cpp:1:1: Fehler: ungültige Umwandlung von »int*« in »uint32_t«",
        f"a.cpp:1:1: Warnung: »uint32_t« wurde nicht deklariert\n{TYPO}",
        f'a.cu(1): warning #177-D: identifier "uint32_t" is undefined\n{TYPO}',
        'a.cu(1): error: identifier "std::vector" is undefined in device code',
        'a.cu(1): error: identifier "CHECK_EQ" is undefined',  # in a build with no PyTorch
        *[f"a.cpp:1:1: error: ‘{name}’ was not declared in this scope" for name in ("errno", "stderr", "cout", "cin")],
        "a.cpp:1:14: error: found ‘:’ in nested-name-specifier, expected ‘::’",
        "a.cu(3): error: too few arguments in function call",
        "a.cu:1:10: fatal error: mine.h: No such file or directory",
        "nvcc fatal   : Unknown option '-fmad-nonsense'",
        "nvcc fatal   : Unknown option '-static-global-template-stub=true'",
        "ptxas error   : Entry function 'k' uses too much shared data",
    ],
)  # fmt: skip
def test_any_other_error_costs_one_compile(machine, errors):
    flag = "-static-global-template-stub=true"
    result = machine.nvcc(*HALF_ARGS, flag, status=2, **fails(("a.cu", errors)))
    assert len(machine.calls()) == 1 and result.stderr == errors + "\n"


def test_cures_that_show_together_cost_one_more_compile(machine, torch):
    faults = [
        ("!cstdint", UINT32),
        ("!dispatch_type.h", DISPATCH),
        ("!CHECK_LT=TORCH_CHECK_LT", 'a.cu(7): error: identifier "CHECK_LT" is undefined'),
        ("HALF_CONVERSIONS", CONVERSION),
    ]
    machine.nvcc(torch, *HALF_ARGS, **fails(*faults))
    assert len(machine.calls()) == 2 and len(cures_in_journal(machine)) == 4
    (entry,) = [entry for entry in machine.json("log") if "dispatch-type" in entry["text"]]
    assert entry["subject"] == str(machine.work / "a.cu") and "scalar_type()" in entry["text"]


def test_a_cure_can_uncover_another_but_five_retries_are_the_limit(machine):
    names = {"cstdint": "int8_t", "cfloat": "FLT_MAX", "climits": "INT_MAX", "cassert": "assert"}
    names |= {"cstring": "memcpy", "cstdarg": "va_list"}
    faults = [(f"!{h}", f"a.cu:1:1: fatal error: '{n}' was not declared") for h, n in names.items()]
    machine.nvcc("-c", "a.cu", **fails(*faults[:5]))
    assert len(machine.calls()) == 6
    assert "'va_list'" in machine.nvcc("-c", "a.cu", status=2, **fails(*faults)).stderr
    assert len(machine.calls()) == 12


@pytest.mark.parametrize(
    ("asked", "raised"),
    [
        ("-std=c++14", "-std=c++17"),
        ("--std c++11 -Xcompiler -O2,-std=gnu++0x", "--std c++17 -Xcompiler -O2,-std=gnu++17"),
    ],
)
def test_the_standard_is_raised_in_place(machine, asked, raised):
    error = "cpp_dialect.h:40:6: error: #error libcu++ requires at least C++ 17. Define X"
    machine.nvcc(*asked.split(), "-c", "a.cu", **fails(("!++17", error)))
    assert machine.calls()[-1].args == [*raised.split(), "-c", "a.cu"]


@pytest.mark.parametrize(
    ("asked", "error", "kept"),
    [
        ("-compress-mode=size", "nvcc fatal   : Unknown option '-compress-mode=size'", ""),
        ("--compress-mode size", "nvcc fatal   : Unknown option '--compress-mode'", ""),
        ("--compress-mode=size", "g++: error: unrecognized command-line option ‘--compress-mode=size’", ""),
        ("-Xfatbin=-compress-all,-compress-mode=size", "fatbinary fatal   : Unknown option 'compress-mode'", "-Xfatbin=-compress-all"),
    ],
)  # fmt: skip
def test_an_option_that_only_tunes_is_dropped(machine, asked, error, kept):
    machine.nvcc(*asked.split(), "-c", "a.cu", **fails(("compress-mode", error)))
    assert machine.calls()[-1].args == [*kept.split(), "-c", "a.cu"]


def test_names_of_pytorch_are_not_judged_while_its_standard_is_too_low(machine, torch):
    errors = "ATen.h:4:2: error: #error C++17 or later compatible compiler is required\n"
    errors += "a.cpp:1:1: error: ‘optional’ is not a member of ‘at’"
    machine.nvcc(torch, "-std=c++14", "-c", "a.cu", **fails(("++14", errors)))
    assert added(machine) == ["-std=c++17"]


def test_a_header_and_a_library_come_from_pytorchs_wheels(machine, torch):
    cudnn = machine.root / "venv" / SITE / "nvidia/cudnn"
    write(cudnn / "include/cudnn.h", "")
    write(cudnn / "lib/libcudnn.so.9", "")
    faults = [
        ("!cudnn/include", "a.cu:1:10: fatal error: 'cudnn.h' file not found"),
        ("-lcudnn", "/usr/bin/ld: cannot find -lcudnn: No such file or directory"),
    ]
    machine.nvcc(torch, "a.cu", "-lcudnn", **fails(*faults))
    assert added(machine) == [f"-L{cudnn}/lib", "-l:libcudnn.so.9", f"-I{cudnn}/include"]


@pytest.mark.parametrize(
    ("macro", "errors", "kept", "compiles"),
    [
        ("NOTHING", CONVERSION, 4, 1),
        ("CONVERSIONS", CONVERSION, 2, 2),
        ("CONVERSIONS", CONVERSION.replace("__half", "data_t"), 2, 2),
        ("CONVERSIONS", f"{CONVERSION}\n  (float)x; // fatal error\n  ^", 2, 2),
        ("OPERATORS", OPERATOR, 0, 2),
        ("OPERATORS", f"{CONVERSION}\n{OPERATOR}", 0, 2),
        ("OPERATORS", OPERATOR.replace("__half", "data_t"), 0, 3),
    ],
)
def test_as_few_half_macros_go_as_will_do(machine, macro, errors, kept, compiles):
    result = machine.nvcc(*HALF_ARGS, **fails((macro, errors)))
    assert len(machine.calls()[-1].args) == kept + 2 and len(machine.calls()) == compiles
    assert result.stdout == "done\n" and "error" not in result.stderr
    assert ("dropped -D__CUDA_NO" in result.stderr) == (kept < 4)


def test_a_guess_at_the_half_macros_waits_for_every_other_cure(machine):
    follower = 'a.cu(2): error: no operator "+" matches these operands'
    machine.nvcc(*HALF_ARGS, **fails(("!cstdint", f"{UINT32}\n{follower}")))
    assert machine.calls()[-1].args == [*HALF_ARGS, "-include", "cstdint"]


def test_the_errors_that_are_left_show_with_what_was_cured(machine):
    result = machine.nvcc("-c", "a.cu", status=2, **fails(("!cstdint", UINT32), ("a.cu", TYPO)))
    assert result.stdout == "try 4\n" and UINT32 not in result.stderr
    assert f"{TYPO}\nnvcc-shim: cured on the way: standard-include;" in result.stderr


def test_when_no_edit_helps_the_first_errors_show_once(machine):
    result = machine.nvcc(*HALF_ARGS, status=2, **fails(("a.cu", CONVERSION)))
    assert (result.stdout, result.stderr) == ("try 6\n", CONVERSION + "\n")
    assert len(machine.calls()) == 3 and cures_in_journal(machine) == set()


def test_each_of_several_sources_is_cured_by_itself(machine):
    behaviour = f'case "$*" in *cstdint*) ;; *h.cu\\ *) echo {quote(UINT32)} >&2; exit 2 ;; esac'
    machine.nvcc("a.cu", "h.cu", "-c", FAKE_NVCC=behaviour)
    machine.nvcc("a.cu", "h.cu", "b.o", "-o", "app", FAKE_NVCC=behaviour)
    calls = [re.sub(r"/\S+/\d-", "", " ".join(call.args)) for call in machine.calls()]
    assert calls == [
        *["a.cu h.cu -c", "a.cu -c", "h.cu -c", "h.cu -c -include cstdint"],
        *["a.cu h.cu b.o -o app", "a.cu -c -o a.cu.o", "h.cu -c -o h.cu.o"],
        *["h.cu -c -o h.cu.o -include cstdint", "a.cu.o h.cu.o b.o -o app"],
    ]
    assert {e["subject"] for e in machine.json("log")} == {str(machine.work / "h.cu")}


@pytest.mark.parametrize("extra", ["-o -", "-o /dev/stdout", "-o pipe", "-x cu -", "--run"])
def test_a_command_that_cannot_run_twice_runs_once(machine, extra):
    os.mkfifo(machine.work / "pipe")
    machine.nvcc(*HALF_ARGS, *extra.split(), status=2, **fails(("a.cu", CONVERSION)))
    assert len(machine.calls()) == 1


def test_a_compiler_that_was_stopped_is_not_started_again(machine):
    machine.nvcc(*HALF_ARGS, status=-15, FAKE_NVCC=f"echo '{CONVERSION}' >&2; kill -TERM $$")
    assert len(machine.calls()) == 1


@pytest.mark.parametrize(
    ("setting", "left"),
    [({"NVCC_SHIM_HALF_MACROS": "keep"}, CONVERSION), ({"NVCC_SHIM_CURES": "none"}, UINT32)],
)
def test_each_setting_turns_off_its_own_cures(machine, setting, left):
    faults = fails(("!cstdint", UINT32), ("CONVERSIONS", CONVERSION))
    errors = machine.nvcc(*HALF_ARGS, status=2, **faults, **setting).stderr.splitlines()
    assert [line for line in errors if line.startswith("a.cu")] == [left]


@pytest.mark.parametrize("saved", [str, lambda text: "\ufeff" + text.replace("\n", "\r\n")])
def test_a_forced_header_comes_after_the_leading_macros(machine, saved):
    write(
        machine.work / "config.h",
        saved(
            '#ifndef CONFIG_H\n#define CONFIG_H\n#include "config.h"\n#define FIRST "/*" \\\n 1 // c\n#endif\n'
        ),
    )
    write(
        machine.work / "a.cu",
        saved(
            '/* #define NO\n */\n#include "config.h"\n # undef SECOND\n#include <map>\n#define LATE\n'
        ),
    )
    machine.nvcc("-c", "a.cu", **fails(("!-include", UINT32)))
    _, prelude = added(machine)
    write(machine.work / "fake/cstdint", "in FIRST SECOND NO LATE\n")
    write(machine.work / "after.cpp", "out FIRST SECOND\n")
    seen = subprocess.check_output(
        ["gcc", "-E", "-P", "-xc", "-Ifake", "-DSECOND=2", "-include", prelude, "after.cpp"],
        cwd=machine.work,
        text=True,
    )
    assert " ".join(seen.split()) == 'in "/*" 1 SECOND NO LATE out FIRST 2'


def test_a_dependency_file_names_the_program_though_its_sources_were_cured_apart(machine):
    machine.nvcc(
        "-MD",
        "a.cu",
        "b.cu",
        "-o",
        "app.bin",
        FAKE_NVCC=f'case "$*" in *cstdint* | *.cu.o\\ *.cu.o*) ;; *) echo {quote(UINT32)} >&2; exit 2 ;; esac',
    )
    assert "-MT app.bin -MF app.d" in " ".join(machine.calls()[-2].args)


# It fails on thrust.cu below C++17, and on old.cu from C++17 on. An object holds its standard.
WRITES_STANDARD = """
for word; do case $word in -std=*) standard=${word#*++} ;; esac; [ "$last" != -o ] || out=$word; last=$word; done
case "$standard $*" in
14*thrust.cu*) echo 'cpp_dialect.h:4:6: error: #error Thrust requires at least C++17.' >&2; exit 2 ;;
17*old.cu*) echo 'old.cu(1): error: the "register" storage class is not allowed' >&2; exit 2 ;;
esac
echo $standard >$out
"""


def makefile(machine, *names, flags=""):
    for name in names:
        write(machine.work / f"{name}.cu", "")
    rule = f"%.o: %.cu\n\tnvcc -std=c++$(or $(STD_$*),14) {flags} -c $< -o $@\n"
    write(machine.work / "Makefile", f"all: {' '.join(f'{name}.o' for name in names)}\n{rule}")
    machine.env["FAKE_NVCC"] = WRITES_STANDARD


def standards(machine):
    return {path.stem: int(path.read_text()) for path in machine.work.glob("*.o")}


@pytest.mark.parametrize("jobs", ["-j1", "-j4"])
def test_a_raised_standard_holds_for_the_whole_build(machine, jobs):
    makefile(machine, "before", "other", "thrust", "after")
    machine.run("make", jobs, "STD_other=11")
    assert standards(machine) == {"before": 17, "other": 11, "thrust": 17, "after": 17}
    (machine.work / "before.o").unlink()
    assert "another file of this build needs it" in machine.run("make").stderr
    assert standards(machine)["before"] == 17
    machine.sh("rm *.o && make before.o")
    assert standards(machine) == {"before": 14}
    machine.run("make", "thrust.o")
    assert standards(machine) == {"before": 17, "thrust": 17}


def test_a_file_that_cannot_follow_a_raised_standard_fails_the_build_each_time(machine):
    makefile(machine, "old", "thrust")
    assert "old.o must be compiled again" in machine.run("make", status=2).stderr
    assert "register" in machine.run("make", status=2).stderr


def test_a_command_with_a_secret_is_not_stored_to_be_compiled_again(machine):
    makefile(machine, "before", "thrust", flags="-DAPI_TOKEN=hunter2hunter2")
    assert "fix:     make" in machine.run("make", status=2).stderr
    assert not [p for p in machine.state.rglob("*") if p.is_file() and b"hunter2" in p.read_bytes()]
    machine.run("make")
    assert standards(machine) == {"before": 17, "thrust": 17}


def test_the_sources_of_one_command_get_one_standard(machine):
    machine.nvcc("-std=c++14", "a.cu", "thrust.cu", "-o", "app", FAKE_NVCC=WRITES_STANDARD)
    assert machine.calls()[-1].args == ["-std=c++17", "a.cu", "thrust.cu", "-o", "app"]
    assert cures_in_journal(machine) == {"standard"}


@pytest.mark.parametrize(
    ("source", "output", "is_cured"),
    [
        ("new/../../tmp/test.cu", "../tmp/test.o", False),
        ("new/test.cu", "test.o", False),
        ("new/../../tmp/test.cu", "build/temp.linux/test.o", False),
        ("a.cu", "/dev/null", False),
        ("a.cu", "../tmp/a.o", False),
        ("a.cu", "a.o", True),
        ("a.cu", "../tmp/x.build-temp/a.o", True),
        ("new/from_cython.cu", "build/temp.linux/from_cython.o", True),
    ],
)
def test_a_setup_scripts_test_of_what_compiles_is_not_cured(machine, source, output, is_cured):
    write(machine.work / "a.cu", "")
    os.utime(machine.work / "a.cu", (1000, 1000))
    (machine.work / "new").mkdir()
    code = f"import os, subprocess, time\ntime.sleep(0.05)\nif {source!r} != 'a.cu': open({source!r}, 'w').close()\n"
    write(
        machine.work / "setup.py",
        code + f"exit(subprocess.call(['nvcc', '-c', {source!r}, '-o', {output!r}]))",
    )
    machine.run(
        sys.executable, "setup.py", status=0 if is_cured else 2, **fails(("!cstdint", UINT32))
    )


def test_an_error_among_megabytes_of_warnings_is_cured(machine):
    noise = "a.cu(1): warning #177-D: variable was never referenced\n" * 12_000
    write(machine.work / "errors", f"{noise}{OPERATOR}\n{noise}")
    machine.nvcc(*HALF_ARGS, FAKE_NVCC='case "$*" in *OPERATORS*) cat errors >&2; exit 2 ;; esac')
    assert cures_in_journal(machine) == {"half-operators"}


def test_output_keeps_its_bytes_and_its_order(machine):
    behaviour = "printf 'a\\0'; printf b >&2; head -c 300000 /dev/zero; printf c"
    result = machine.sh(f"nvcc {' '.join(HALF_ARGS)} 2>&1", FAKE_NVCC=behaviour)
    assert result.stdout == "a\0b" + "\0" * 300000 + "c"


def test_a_failure_with_no_cure_gets_a_one_line_hint(machine):
    error = 'a.cu(7): error: class "cudaDeviceProp" has no member "clockRate"'
    lines = machine.nvcc(*HALF_ARGS, status=2, **fails(("a.cu", error))).stderr.splitlines()
    assert lines[0] == error and "cudaDeviceGetAttribute" in lines[1] and len(lines) == 2


def test_the_help_and_the_page_of_errors_come_from_the_directories(machine):
    rows = [row for half in table(machine) for row in half]
    assert sorted(row[0] for row in rows) == sorted(os.listdir(CURES))
    page = runpy.run_path(ROOT / "docs/generate.py")["errors_page"](machine.door / "bin/nvcc-shim")
    assert len(re.findall(r"^\| `` ", page, re.M)) == len(rows)
    for name, message, cause, fix in rows:
        assert f"| `` {message} `` | {cause} | {fix} | {name} |\n" in page
        text = re.sub(r"\n +", " ", (CURES / name / "cure.ini").read_text())
        assert f"message = {message}\ncause = {cause}\nfix = {fix}\n" in text


def test_no_line_of_a_cure_is_cut_short_by_inih():
    lines = [line for path in CURES.glob("*/cure.ini") for line in path.read_text().splitlines()]
    assert [line for line in lines if len(line) > 100 or re.search(r"\s;|^\s+#", line)] == []


def test_no_two_cures_install_the_same_header():
    headers = [
        str(path).split("/include/")[-1] for path in CURES.glob("*/include/**/*") if path.is_file()
    ]
    assert len(headers) == len(set(headers)) > 0


def test_every_cure_and_every_piece_of_advice_has_an_example(machine):
    cures, advice = ({row[0] for row in half} for half in table(machine))
    assert {case.row for case in all_cases("build")} == cures
    assert {case.row for case in all_cases("fails")} | {log.parent.name for log in LOGS} == advice


@pytest.mark.parametrize("log", LOGS, ids=lambda log: str(log.relative_to(CURES)))
def test_a_real_log_gets_its_advice_and_no_other(machine, log):
    assert log.read_text().startswith("# from: ")
    (finding,) = machine.json("doctor", log, status=1)["findings"]
    assert finding["cure"] == log.parent.name and "COMMAND" not in finding["fix"]


def test_each_macro_of_a_forced_header_has_a_row_and_each_name_of_a_row_is_there(machine):
    cures = {path: re.sub(r"\n +", " ", path.read_text()) for path in CURES.glob("*/cure.ini")}
    globs = [
        glob
        for text in cures.values()
        if re.search(r"^edit = include \w", text, re.M)
        for line in re.findall(r"^missing_name = (.*)", text, re.M)
        for glob in line.split()
    ]
    headers = "".join(path.read_text() for path in CURES.glob("*/include/**/*.h"))
    macros = set(re.findall(r"^#define ((?:TH|AT_|C10_|CU|cu)\w+)", headers, re.M))
    # Sources reach these through TH/TH.h alone, which th-headers supplies.
    macros -= set(fnmatch.filter(macros, "TH[FD]*Blas_*"))
    assert [name for name in macros if not any(fnmatch.fnmatchcase(name, g) for g in globs)] == []
    words = set(re.findall(r"\w+", headers)) | {"cout", "cerr", "clog"}
    assert [g for g in globs if not fnmatch.filter(words, g.split("::")[-1])] == []
    assert len(macros) > 50 and not [glob for glob in globs if "*" in glob]


def findings(machine, log, status=1):
    return machine.json("doctor", write(machine.work / "build.log", log), status=status)["findings"]


def test_doctor_knows_each_rows_own_message(machine):
    # Some need more than a log can tell.
    rows = [
        row
        for half in table(machine)
        for row in half
        if not re.search(
            "^needs.*(last-resort|standard)", (CURES / row[0] / "cure.ini").read_text(), re.M
        )
    ]
    lines = ["in _get_cuda_arch_flags of the build"]
    for _, message, _, _ in rows:
        is_bare = re.match(r"identifier|namespace|class|function|no [simo]|['#]|exc|Feat", message)
        lead = (
            "a.cu(1): error: " if is_bare else "a.cu:1:1: " * bool(re.match("fatal|err", message))
        )
        lines.append(lead + re.sub("; (operand|argument) types", r"\n \1 types", message))
    assert [found["cure"] for found in findings(machine, "\n".join(lines))] == [r[0] for r in rows]


DEEPSPEED = "Installed CUDA version 12.1 does not match the version torch was compiled with 12.4"


@pytest.mark.parametrize(
    ("log", "said"),
    [
        ("nvcc -gencode=arch=compute_70,code=sm_70 -o a.o\nno kernel image is available", "built:   sm_70|needed:  sm_86"),
        ("ValueError: Unknown CUDA arch (“8.0) or GPU not supported", "curly quote|log:     ValueError: Unknown CUDA arch (“8.0)"),
        ("FAILED: kernel.o\nKilled", "memory|MAX_JOBS|threads"),
        ("  a.cpp:3:1: error: ‘uint32_t’ does not name a type", "standard header|fix:     eval \"$("),
        ("ModuleNotFoundError: No module named 'detectron2._C'", "skipped"),
        (f"Exception: {DEEPSPEED}, unable to compile cuda/cpp extensions", "another CUDA toolkit"),
        ("  nvcc-shim: PyTorch needs CUDA 12.6\n    found:   13.0\n    fix:     nvcc-shim fetch 12.6", "needs CUDA 12.6|fetch 12.6"),
    ],
)  # fmt: skip
def test_a_logs_cause_and_fix(machine, log, said):
    machine.gpus("8.6")
    path = write(machine.work / "build.log", log.replace("\n", "\r\n").encode("utf-16"))
    from_file = machine.shim("doctor", path, status=1).stdout
    write(path, b"\0\xff" + b"noise\n" * 1000 + b"x" * 100_000 + b"\n" + log.encode())
    assert machine.sh("nvcc-shim doctor - <build.log", status=1).stdout == from_file
    assert [part for part in said.split("|") if part not in from_file] == []


@pytest.mark.parametrize(
    ("log", "rows"),
    [
        (f"{DEEPSPEED} but since the APIs are compatible, accepting this combination\n{TYPO}", [None]),
        (f"instantiation of k<__half>\n{DISPATCH}\n  f((__half *)x);\n  ^", ["dispatch-type"]),
        (f"error: subprocess-exited-with-error\n{TYPO}\nKilled\n{UINT32}\n{UINT32}", [None, "out-of-memory", "standard-include"]),
        (f"{UINT32}\n{TYPO}\nRuntimeError: Error compiling objects for extension", ["standard-include"]),
        ("AssertionError: Unable to pre-compile async_io", [None]),
    ],
)  # fmt: skip
def test_doctor_leads_with_the_first_real_error(machine, log, rows):
    found = findings(machine, log)
    assert [finding["cure"] for finding in found] == rows
    assert {"id": "log", "severity": "error"}.items() <= found[0].items()
    assert "Error compiling" not in str(found) and "accepting" not in str(found)


@pytest.mark.parametrize(
    ("before", "advises_run", "said"),
    [
        ("/usr/local/cuda/bin/nvcc -c a.cu -o a.o", True, ""),
        ("nvcc-shim: -arch=sm_35 -> -arch=sm_50: gone", False, "was in this build"),
        ("/home/me/.local/share/nvcc-shim/views/cuda-12.6-0/cxx-1/c++ -c a.cpp -o a.o", False, "#include"),
        ("/opt/nvcc-shim/bin/nvcc -c k.cu -o k.o\nc++ -c a.cpp -o a.o", True, "only nvcc is cured"),
    ],
)  # fmt: skip
def test_doctor_knows_whether_the_shim_was_in_the_build(machine, before, advises_run, said):
    (finding,) = findings(machine, f"{before}\n{UINT32}")
    assert ("nvcc-shim env" in finding["fix"]) == advises_run and said in str(finding)


def test_the_fix_for_a_log_works_when_it_is_pasted(machine):
    (finding,) = findings(
        machine,
        "nvcc-shim: x\nptxas x.ptx, line 2; error   : 'cp.async' requires .target sm_80 or higher",
    )
    machine.sh(
        f"{finding['fix']} && $CUDA_HOME/bin/nvcc -gencode arch=compute_70,code=sm_70 -arch=sm_80 -c a.cu"
    )
    assert "_70" not in " ".join(machine.calls()[-1].args)


def test_a_log_with_no_known_failure_and_a_missing_one(machine):
    harmless = "Successfully installed\nbool isKilled;\nwarning: Killed twice\nKilledWorker"
    assert findings(machine, harmless, status=0) == []
    assert "No such file" in machine.shim("doctor", "gone.log", status=2).stderr
    assert "Is a directory" in machine.shim("doctor", ".", status=2).stderr


def test_a_long_log_takes_no_more_memory_than_a_short_one(machine):
    def peak_kib(count):
        block = f"nvcc-shim: x\nnvcc -arch=a,code=sm_80 -o a.o\n{UINT32}\n{TYPO}\n"
        path = write(machine.work / "build.log", block * count)
        with machine.start(
            "nvcc-shim", "doctor", path, options={"stdout": subprocess.DEVNULL}
        ) as p:
            _, status, usage = os.wait4(p.pid, 0)
        assert os.waitstatus_to_exitcode(status) == 1
        return usage.ru_maxrss

    assert peak_kib(5_000) < peak_kib(10) + 1024
