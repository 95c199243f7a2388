import os
import re
import shlex
from pathlib import Path

import pytest
from machine import gencodes, script, write

LINES = (Path(__file__).parent / "cases/rewrites.txt").read_text().splitlines()
CASES = [line for line in LINES if line and not line.startswith("#")]


def words(text):
    text = re.sub(r"\bG(\d+[af]?)\b", r"-gencode=arch=compute_\1,code=sm_\1", text)
    return shlex.split(
        re.sub(r"\bP(\d+[af]?)\b", r"-gencode=arch=compute_\1,code=compute_\1", text)
    )


@pytest.mark.parametrize("case", CASES)
def test_case(machine, case):
    setup, given, expected = (part.strip() for part in case.split("|"))
    version, *settings = shlex.split(setup)
    machine.toolkit(version)
    for name, _, value in (setting.partition("=") for setting in settings):
        machine.env[f"NVCC_SHIM_{name.upper()}"] = value

    if expected.startswith("!"):
        message = machine.refusal(*words(given))
        assert [part for part in expected[2:].split("; ") if part not in message] == [], message
        fix = message.split("fix:")[1].strip()
        if fix.startswith(("export", "unset")):
            machine.sh(f"{fix}; nvcc {shlex.join(words(given))}")
        return
    call = machine.compile(*words(given))
    assert call.args == words(given if expected == "=" else expected)
    assert call.stderr.startswith("nvcc-shim: ") or expected == "="
    assert "add=" in setup or machine.compile(*call.args).args == call.args
    assert machine.json("explain", "--", *words(given))["command"][1:] == call.args


def test_accepted_command_arrives_byte_for_byte(machine):
    machine.toolkit("12.6")
    odd = ["", " a b ", '-DQ="x\'y"', "$(id)", "é\n\udcff", "-Xcompiler", "'-fPIC'", "--new=1"]
    result = machine.nvcc(*odd, status=7, FAKE_NVCC="echo out; echo err >&2; exit 7")
    assert (machine.calls()[0].args, result.stdout, result.stderr) == (odd, "out\n", "err\n")


def test_the_v100_in_this_machine_is_not_given_up(machine):
    machine.toolkit("13.0")
    machine.gpus("7.0")
    assert "CUDA 12" in machine.refusal(*gencodes("70"))
    assert machine.compile(*gencodes("70"), NVCC_SHIM_GPUS="none").args == gencodes("75")


def test_a_repaired_command_gains_this_machines_newer_gpu_and_a_working_one_does_not(machine):
    machine.toolkit("13.0")
    machine.gpus("9.0")
    added = "-gencode=arch=compute_75,code=sm_90"
    assert machine.compile(*gencodes("70 75")).args == [*gencodes("75"), added]
    assert machine.compile(*gencodes("75")).args == gencodes("75")


@pytest.mark.parametrize(("driver_reads", "added"), [("12.2", True), ("12.6", False)])
def test_ptx_that_the_driver_cannot_read_gets_machine_code(machine, driver_reads, added):
    machine.toolkit("12.6")
    machine.gpus("8.6", driver="535.1", cuda=driver_reads)
    args = machine.compile(*gencodes("37+PTX 60")).args
    assert ("-gencode=arch=compute_50,code=sm_86" in args) == added
    assert "-gencode=arch=compute_50,code=compute_50" in args


@pytest.mark.parametrize(
    ("visible", "expected"),
    [(None, "75 86"), ("1", "86"), ("GPU-0a", "75"), ("1,-1,0", "86"), ("", "70 75 86 90")],
)
def test_native_builds_for_the_visible_gpus(machine, visible, expected):
    machine.toolkit("12.6")
    machine.gpus("7.5", "8.6")
    call = machine.compile(
        *gencodes("70 75 86 90"), NVCC_SHIM_ARCH="native", CUDA_VISIBLE_DEVICES=visible
    )
    assert call.args == gencodes(expected)
    assert ("no GPU was found" in call.stderr) == (visible == "")


def test_unlike_gpus_are_numbered_as_cuda_numbers_them(machine):
    write(
        machine.toolkit("12.6") / "bin/__nvcc_device_query", "#!/bin/sh\nprintf 86", executable=True
    )
    machine.gpus("7.5", "8.6")
    machine.env |= {"NVCC_SHIM_ARCH": "native", "CUDA_VISIBLE_DEVICES": "0"}
    assert machine.compile(*gencodes("75 86")).args == gencodes("86")
    assert machine.compile(*gencodes("75 86"), CUDA_DEVICE_ORDER="PCI_BUS_ID").args == gencodes(
        "75"
    )


@pytest.mark.parametrize(
    ("version", "given", "is_said"),
    [
        ("12.6", "-arch=sm_80", True),
        ("13.0", "-c a.cu", True),
        ("12.6", "-c a.cu", False),
        ("12.6", "-arch=sm_50", False),
        ("12.6", "-arch=native", False),
        ("13.0", "a.o", False),
    ],
)
def test_a_listed_gpu_that_the_build_itself_leaves_out_is_named(machine, version, given, is_said):
    machine.toolkit(version)
    machine.gpus("8.6")
    call = machine.compile(*given.split(), NVCC_SHIM_GPUS="6.1")
    assert call.args == given.split() and ("6.1 GPU" in call.stderr) == is_said
    assert "nvidia-smi" not in machine.probes()


def test_native_serves_a_gpu_older_than_every_target(machine):
    machine.toolkit("12.6")
    machine.gpus("7.0")
    machine.env["NVCC_SHIM_ARCH"] = "native"
    assert machine.compile(*gencodes("86")).args == gencodes("70")
    call = machine.compile(*gencodes("90a"))
    assert call.args == gencodes("90a") and "no code for 7.0" in call.stderr


def test_building_for_another_machine_is_said_and_not_refused(machine):
    machine.toolkit("12.6")
    machine.gpus("8.6")
    call = machine.compile(*gencodes("86 90"), NVCC_SHIM_ARCH="9.0")
    assert call.args == gencodes("90") and "8.6 GPU" in call.stderr


@pytest.mark.parametrize("failures", [1, 2])
def test_an_nvidia_smi_that_fails_by_chance_is_asked_again(machine, failures):
    machine.toolkit("12.6")
    machine.gpus("8.6")
    working = (machine.bin / "nvidia-smi").rename(machine.root / "working")
    script(
        machine.bin / "nvidia-smi",
        f"echo >>{machine.root}/tries; [ $(wc -l <{machine.root}/tries) -gt {failures} ] || exit 255\n"
        f'case $1 in *version) {working} "$@" | cut -d, -f1-3 ;; *) {working} "$@" ;; esac',
    )
    calls = [machine.compile(*gencodes("70 86"), NVCC_SHIM_ARCH="native") for _ in range(2)]
    assert [call.args for call in calls] == [
        gencodes("86" if failures == 1 else "70 86"),
        gencodes("86"),
    ]


@pytest.mark.parametrize(("status", "tries"), [(9, 1), (255, 4)])
def test_an_nvidia_smi_that_always_fails_is_not_asked_for_each_file(machine, status, tries):
    machine.toolkit("12.6")
    script(machine.bin / "nvidia-smi", f"echo >>{machine.root}/tries; exit {status}")
    for _ in range(8):
        machine.compile(NVCC_SHIM_ARCH="native")
    # The ten minutes may end meanwhile.
    assert len((machine.root / "tries").read_text()) in (tries, tries + 4)


def test_a_warm_call_starts_no_probe(machine):
    machine.toolkit("12.6")
    machine.gpus("8.6")
    machine.compile(*gencodes("35 80"), NVCC_SHIM_ARCH="native")
    cold = machine.probes()
    machine.compile(*gencodes("35 80"), NVCC_SHIM_ARCH="native")
    assert "nvidia-smi" in cold and machine.probes() == cold


def test_a_variable_that_needs_repair_moves_onto_the_command_line(machine):
    machine.toolkit("12.6")
    call = machine.compile("-c", NVCC_PREPEND_FLAGS="-O2  -arch=sm_35", NVCC_APPEND_FLAGS="-g")
    assert (call.prepend, call.args, call.append) == ("", ["-O2", "-arch=sm_50", "-c"], "-g")
    call = machine.compile("sm_35", "-c", NVCC_PREPEND_FLAGS="-arch", NVCC_APPEND_FLAGS="-g")
    assert (call.prepend, call.args, call.append) == ("", ["-arch", "sm_50", "-c", "-g"], "")


def test_only_the_options_file_that_needs_repair_is_inlined(machine):
    machine.toolkit("12.6")
    write(machine.work / "fine", "-O2")
    write(machine.work / "outer", '-DA="x y"\r\n-optf inner --options-file fine')
    inner = write(machine.work / "inner", "-arch sm_35")
    call = machine.compile("-optf=fine", "--options-file", "outer")
    assert call.args == ["-optf=fine", "-DA=x y", "-arch", "sm_50", "--options-file", "fine"]
    assert inner.read_text() == "-arch sm_35"


def test_options_files_nested_too_deep_are_refused(machine):
    machine.toolkit("12.6")
    write(machine.work / "loop", "-optf loop")
    assert "more than 15 deep" in machine.refusal("-optf", "loop")
    for level in range(12):
        write(machine.work / f"f{level}", f"-optf f{level + 1}" + f",f{level + 1}" * 9)
    write(machine.work / "f12", "")
    assert "more than 1000 options files" in machine.refusal("-optf", "f0")


def test_a_piped_options_file_is_left_for_nvcc_to_read(machine):
    machine.toolkit("12.6")
    os.mkfifo(machine.work / "pipe")
    result = machine.sh("echo -O2 >pipe & nvcc -optf pipe", FAKE_NVCC="cat pipe")
    assert (result.stdout, result.stderr) == ("-O2\n", "")
    assert "unchanged" in machine.compile("-optf", "pipe", NVCC_SHIM_ADD="-g").stderr
