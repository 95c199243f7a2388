import shutil

import pytest
from machine import SITE, failing_trial


@pytest.fixture(autouse=True)
def compilers(machine):
    machine.only_fake_compilers()
    machine.toolkit("12.4")
    for name, version in [
        ("gcc", 14),
        ("c++", 14),
        ("g++", 14),
        ("g++-11", 11),
        ("clang++-15", 15),
    ]:
        machine.compiler(name, version)


def ccbins(call):
    args = call.args
    return [args[i + 1].rsplit("/")[-1] for i, arg in enumerate(args) if arg == "-ccbin"]


def test_the_newest_suitable_gcc_is_used_for_pytorchs_check_too(machine):
    machine.compiler("g++-13", 13)
    machine.compiler("gcc-13", 13)
    call = machine.compile()
    assert ccbins(call) == ["g++-13"] and "takes gcc 13 at most" in call.stderr
    chosen = machine.shim("run", "--", "sh", "-c", 'echo $CC; "$CXX" -dM').stdout
    assert chosen.startswith(f"{machine.bin}/gcc-13\n#define __GNUC__ 13\n")


def test_a_gcc_without_its_cxx_front_end_is_neither_chosen_nor_kept(machine):
    machine.compiler("gcc-12", None)
    machine.compiler("g++-12", None)
    assert ccbins(machine.compile()) == ["g++-11"]
    assert ccbins(machine.compile("-ccbin", "gcc-12", "a.o")) == ["g++-11"]


def test_a_broken_pair_is_avoided(machine):
    machine.toolkit("11.5")
    machine.compiler("gcc", 11)
    machine.compiler("g++-10", 10)
    machine.env |= {"NVCC_SHIM_CUDA": "11.5", "FAKE_TRIAL": failing_trial("gcc|g++-11")}
    assert ccbins(machine.compile()) == ["g++-10"]
    cold = machine.probes()
    assert ccbins(machine.compile()) == ["g++-10"] and machine.probes() == cold
    machine.compiler("gcc", 9)
    assert ccbins(machine.compile(FAKE_TRIAL=None)) == []


def test_the_names_of_one_compiler_share_a_trial(machine):
    toolkit = machine.toolkit("13.0")
    for name in ("gcc", "g++", "c++"):
        machine.compile("-ccbin", shutil.which(name), "a.cu", NVCC_SHIM_CUDA=toolkit)
    assert len([probe for probe in machine.probes() if "trial" in probe]) == 1


def test_exactly_one_ccbin_reaches_nvcc(machine):
    call = machine.compile("-ccbin", "g++", "a.cu", NVCC_PREPEND_FLAGS="-ccbin=gcc")
    assert (call.prepend, call.args) == ("", ["-ccbin", f"{machine.bin}/g++-11", "a.cu"])
    call = machine.compile("-ccbin", "g++-11", "a.cu", NVCC_SHIM_HOST_COMPILER="clang++-15")
    assert ccbins(call) == ["clang++-15"]


def test_nvcc_ccbin_is_honoured_even_by_releases_that_do_not_read_it(machine):
    machine.toolkit("12.6")
    assert ccbins(machine.compile(NVCC_CCBIN="clang++-15", NVCC_SHIM_CUDA="12.6")) == []
    assert ccbins(machine.compile(NVCC_CCBIN="clang++-15", NVCC_SHIM_CUDA="12.4")) == ["clang++-15"]
    assert ccbins(machine.compile(NVCC_CCBIN="g++", NVCC_SHIM_CUDA="12.6")) == ["g++-11"]


@pytest.mark.parametrize(
    ("args", "setting"),
    [
        ("-allow-unsupported-compiler a.cu", "auto"),
        ("a.cu", "keep"),
        ("-c plain.cpp", "auto"),
        ("a.o b.o", "auto"),
        ("-ccbin g++-11 a.cu", "auto"),
        ("-ccbin no-such-compiler a.cu", "auto"),
    ],
)
def test_what_needs_no_other_compiler_is_left_alone(machine, args, setting):
    call = machine.compile(*args.split(), NVCC_SHIM_HOST_COMPILER=setting)
    assert (call.args, call.stderr) == (args.split(), "")


def test_a_cross_compiler_is_not_replaced_by_a_native_one(machine):
    machine.compiler("cross-g++", 14, machine="__powerpc64__")
    assert ccbins(machine.compile("-ccbin", "cross-g++", "a.cu")) == ["cross-g++"]


def test_with_none_at_hand_it_says_which_to_install(machine):
    (machine.bin / "g++-11").unlink()
    (machine.bin / "clang++-15").unlink()
    call = machine.compile()
    assert call.args == ["-c", "a.cu"] and "install g++-13" in call.stderr
    assert "not installed" in machine.refusal(NVCC_SHIM_HOST_COMPILER="g++-13")


def test_a_clang_is_within_pytorchs_own_limit_and_is_named_so_that_pytorch_knows_it(machine):
    (machine.bin / "g++-11").unlink()
    machine.compiler("clang++-17", 17)
    builder = machine.venv(cuda="12.4", activate=True) / SITE / "torch/utils/cpp_extension.py"
    chosen = ["run", "--", "sh", "-c", "echo $CXX"]
    assert machine.shim(*chosen).stdout == "clang++-17\n"
    builder.write_text("\nCUDA_CLANG_VERSIONS = {\n    '12.4': ((7, 0), (17, 0)),\n}\n")
    assert machine.shim(*chosen).stdout == "clang++-15\n"
