"""The retry, on a fake nvcc that fails with real compilers' words; the table; and `doctor FILE`."""

import os
import re
import runpy
import subprocess

import pytest
from cure_cases import CURES, all_cases, cures_in_journal, table
from machine import HALF_MACROS, ROOT, SITE, quote, torch_include, write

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
    names |= {"cstring": "memcpy", "cerrno": "errno"}
    faults = [(f"!{h}", f"a.cu:1:1: fatal error: '{n}' was not declared") for h, n in names.items()]
    machine.nvcc("-c", "a.cu", **fails(*faults[:5]))
    assert len(machine.calls()) == 6
    assert "'errno'" in machine.nvcc("-c", "a.cu", status=2, **fails(*faults)).stderr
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


def test_every_cure_has_a_source_and_every_source_a_row(machine):
    cures, advice = ({row[0] for row in half} for half in table(machine))
    assert {case.row for case in all_cases() if case.kind == "build"} == cures
    assert {case.row for case in all_cases() if case.kind == "fails"} <= advice


def findings(machine, log, status=1):
    return machine.json("doctor", write(machine.work / "build.log", log), status=status)["findings"]


def test_doctor_knows_each_rows_own_message(machine):
    # Some need more than a log can tell.
    rows = [
        row
        for half in table(machine)
        for row in half
        if not re.search(
            "^needs.*(last-resort|old-standard)", (CURES / row[0] / "cure.ini").read_text(), re.M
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
        ("  a.cpp:3:1: error: ‘uint32_t’ does not name a type", "standard header|fix:     nvcc-shim run -- COMMAND"),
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
    assert ("nvcc-shim run" in finding["fix"]) == advises_run and said in str(finding)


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
