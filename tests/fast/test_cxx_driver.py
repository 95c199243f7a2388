import pytest
from machine import SITE, script, write
from test_whole_build import under_run

RECORD = 'case $1 in -x | -print*) echo "#define __GNUC__ 11" ;; *) echo "${0##*/} $*" ;; esac'


@pytest.fixture(autouse=True)
def venv(machine):
    machine.toolkit("12.6")
    machine.only_fake_compilers()
    for name in ("c++", "gcc", "clang++", "x86_64-conda-linux-gnu-c++"):
        script(machine.bin / name, RECORD)
    for name in ("ccache", "my-cache"):
        script(machine.bin / name, 'printf "%s " "${0##*/}"; exec "$@"')
    return machine.venv(cuda="12.6", activate=True)


def output(machine, code, **how):
    return machine.shim("run", "--", "sh", "-c", code, **how).stdout.strip()


@pytest.mark.parametrize(
    ("cxx", "ran"),
    [
        (None, "c++"),
        ("clang++", "clang++"),
        ("x86_64-conda-linux-gnu-c++", "x86_64-conda-linux-gnu-c++"),
        ("ccache c++ -m64", "ccache c++ -m64"),
    ],
)
def test_it_stands_before_the_compiler_that_would_have_run(machine, cxx, ran):
    machine.rc("cxx_add = -DA\ncxx_remove = -g\nadd = -DNOT")
    assert output(machine, "$CXX -g -c a.cpp", CXX=cxx) == f"{ran} -c a.cpp -DA"
    nested = "nvcc-shim run -- sh -c '$CXX -c a.cpp'"
    assert output(machine, nested, CXX=cxx) == f"{ran} -c a.cpp -DA"


def test_pytorch_sees_clang_by_its_bare_name_and_gets_true_answers(machine):
    machine.env |= {"CXX": "clang++", "NVCC_SHIM_CXX_ADD": "-DA", "NVCC_SHIM_VERBOSE": 1}
    assert output(machine, "echo $CXX; $CXX -v 2>&1") == "clang++\nclang++ -v"


def test_a_command_that_needs_nothing_arrives_byte_for_byte_once(machine):
    script(
        machine.bin / "c++", f'[ "$1" = -c ] || {{ {RECORD}; exit; }}; printf "<%s>" "$@"; exit 3'
    )
    write(machine.work / "flags", "-DA='b c'")
    assert (
        output(machine, "$CXX -c '' @flags -o 'a b' a.cpp", status=3)
        == "<-c><><@flags><-o><a b><a.cpp>"
    )


def test_the_launcher_runs_behind_it_for_compiles_alone(machine):
    machine.env["NVCC_SHIM_LAUNCHER"] = "my-cache"
    assert output(machine, "$CXX -c a.cpp; $CXX a.o") == "my-cache c++ -c a.cpp\nc++ a.o"


def test_a_caches_folder_of_links_is_not_lost(machine):
    (machine.root / "links").mkdir()
    (machine.root / "links/c++").symlink_to(machine.bin / "ccache")
    machine.lead_path(machine.root / "links")
    assert output(machine, "$CXX -c a.cpp") == "ccache c++ -c a.cpp"


def test_the_cache_that_pytorch_would_put_in_front_gives_way_or_goes_behind(machine, venv):
    write(venv / SITE / "torch/utils/cpp_extension.py", "TORCH_NO_COMPILER_WRAPPER")
    code = "echo $TORCH_NO_COMPILER_WRAPPER; $CXX -c a.cpp"
    assert output(machine, code) == "1\nc++ -c a.cpp"
    machine.env["NVCC_SHIM_SPEED"] = "off"
    assert output(machine, code) == "1\nccache c++ -c a.cpp"


def test_it_works_later_outside_run_and_past_a_broken_file(machine):
    driver = under_run(machine)["CXX"]
    assert (
        machine.run(driver, "-c", "a.cpp", NVCC_SHIM_CXX_ADD="-DA").stdout == "c++ -c a.cpp -DA\n"
    )
    machine.rc("nonsense")
    assert machine.run(driver, "-c", "a.cpp").text == "c++ -c a.cpp\n"
    assert not list(machine.door.glob("bin/*++"))


def test_an_old_setuptools_compiles_with_cc_which_nvcc_must_not_inherit(machine, venv):
    assert "CC" not in under_run(machine)
    write(venv / SITE / "setuptools/_distutils/sysconfig.py", "compiler_so")
    machine.env["NVCC_SHIM_CXX_ADD"] = "-DA"
    code = "$CC -c a.cpp; $CC -c b.c; nvcc -ccbin $CC -c a.cu"
    assert output(machine, code) == "gcc -c a.cpp -DA\ngcc -c b.c"
    assert machine.calls()[-1].args == ["-c", "a.cu"]
    output(machine, code, CC="clang++")
    assert machine.calls()[-1].args[:2] == ["-ccbin", "clang++"]
