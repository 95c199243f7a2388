import os

import pytest
from machine import HALF_MACROS

ARGS = [*HALF_MACROS, "-c", "a.cu"]


@pytest.fixture(autouse=True)
def toolkit(machine):
    machine.toolkit("12.6")


def failing_with(macro, error="a.cu(3): error: no operator for my_typedef"):
    return f'case "$*" in *{macro}*) echo "try $#"; echo \'{error}\' >&2; exit 2 ;; esac; echo done'


@pytest.mark.parametrize(("macro", "kept"), [("NOTHING", 4), ("CONVERSIONS", 2), ("OPERATORS", 0)])
def test_the_first_success_is_kept_and_only_its_output_shown(machine, macro, kept):
    result = machine.nvcc(*ARGS, FAKE_NVCC=failing_with(macro))
    assert len(machine.calls()[-1].args) == kept + 2 and len(machine.calls()) == 3 - kept // 2
    assert result.stdout == "done\n" and "error" not in result.stderr
    assert ("dropped -D__CUDA_NO" in result.stderr) == (kept < 4)


def test_when_none_succeeds_the_first_errors_show_once(machine):
    result = machine.nvcc(*ARGS, status=2, FAKE_NVCC=failing_with("a.cu"))
    assert (result.stdout, result.stderr) == (
        "try 6\n",
        "a.cu(3): error: no operator for my_typedef\n",
    )
    assert len(machine.calls()) == 3


@pytest.mark.parametrize(
    ("extra", "behaviour", "status"),
    [
        ([], failing_with("a.cu", "nvcc fatal   : error: Unknown option"), 2),
        ([], failing_with("a.cu", "ptxas error   : error: too much shared data"), 2),
        ([], failing_with("a.cu", "a.cu:1:10: fatal error: x.h: No such file"), 2),
        ([], "echo 'a.cu(3): error: x' >&2; kill -TERM $$", -15),
        (["-o", "-"], failing_with("a.cu"), 2),
        (["-o", "/dev/stdout"], failing_with("a.cu"), 2),
        (["-o", "pipe"], failing_with("a.cu"), 2),
        (["-x", "cu", "-"], failing_with("a.cu"), 2),
    ],
)
def test_no_retry(machine, extra, behaviour, status):
    os.mkfifo(machine.work / "pipe")
    machine.nvcc(*ARGS, *extra, status=status, FAKE_NVCC=behaviour)
    assert len(machine.calls()) == 1


def test_keep_never_retries(machine):
    machine.nvcc(*ARGS, status=2, FAKE_NVCC=failing_with("OPERATORS"), NVCC_SHIM_HALF_MACROS="keep")
    assert len(machine.calls()) == 1


def test_output_keeps_its_bytes_and_its_order(machine):
    behaviour = "printf 'a\\0'; printf b >&2; head -c 300000 /dev/zero; printf c"
    result = machine.sh(f"nvcc {' '.join(ARGS)} 2>&1", FAKE_NVCC=behaviour)
    assert result.stdout == "a\0b" + "\0" * 300000 + "c"


@pytest.mark.parametrize(
    ("error", "hint"),
    [
        ('a.cu(1): error: identifier "uint32_t" is undefined', "add = -include cstdint"),
        ("pybind11/cast.h:45:120: error: expected template-name before < token", "g++-11"),
    ],
)
def test_a_known_failure_gets_a_one_line_hint(machine, error, hint):
    lines = machine.nvcc(*ARGS, status=2, FAKE_NVCC=failing_with("a.cu", error)).stderr.splitlines()
    assert lines[0] == error and hint in lines[1] and len(lines) == 2
