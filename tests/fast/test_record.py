"""The record of a build: outputs of another decision are never linked, and no other file is touched."""

import os
import re
import shutil
from pathlib import Path

import pytest
from machine import SITE, quote, script, torch_include, write
from test_one_toolkit import WAIT, paused

# An object is a line with the release and the flags that made it, and a link joins the objects.
COMPILER = """\
objects= out=
for word; do
    case $last in -o) out=$word ;; *) case $word in *.o | *.obj | *.cuo) objects="$objects $word" ;; esac ;; esac
    case $word in -D* | *sm_*) made="$made $word" ;; -I*/torch/include) made="$made $(grep __version__ "${word#-I}/../version.py")" ;; esac
    case $word in -I*/include) [ -n "$top" ] || top=${word#-I}/.. ;; esac
    last=$word
done
if [ -n "$objects" ]; then cat $objects; else echo $(cat "$top/include/cuda_runtime_api.h") $made; fi >"$out"
"""
OLD = 1000


@pytest.fixture(autouse=True)
def roots(machine):
    compiler = quote(write(machine.root / "compiler", COMPILER))
    machine.env["FAKE_NVCC"] = f"top=${{0%/bin/*}}; . {compiler}"
    for name in ("g++", "c++"):
        script(
            machine.bin / name,
            f'case "$*" in *.cpp*) . {compiler} ;; *) exec /usr/bin/g++ "$@" ;; esac',
        )
    found = {release: machine.toolkit(release) for release in ("12.6", "12.9")}
    found["13.0"] = machine.toolkit("13.0", on_path=True)
    machine.shim("door")
    for name in ("a.cu", "b.cu", "host.cpp"):
        aged(machine.work / name)
    return found


def aged(path, text="", time=OLD):
    os.utime(write(path, text), (time, time))
    return path


def state(path):
    return path.read_bytes(), path.stat().st_mtime_ns


def tree(machine):
    return {path: state(path) for path in machine.work.rglob("*") if path.is_file()}


def project(machine, tool="make", suffix=".o", flags="", more="", link="cat {} >binary"):
    """Writes a build of a.cu and b.cu, and returns its command. `more` is linked too."""
    steps = {
        f"{name}{suffix}": (f"{name}.cu", f"nvcc {flags} -c {name}.cu -o {name}{suffix}")
        for name in "ab"
    }
    objects = " ".join([*steps, *more.split()])
    steps = {"binary": (objects, link.format(objects)), **steps}
    if tool == "make":
        rules = [f"{out}: {needs}\n\t{command}\n" for out, (needs, command) in steps.items()]
        aged(machine.work / "Makefile", "".join(rules))
        return "make"
    if tool == "ninja":
        rules = [
            f"build {out}: do {needs}\n  what = {command}\n"
            for out, (needs, command) in steps.items()
        ]
        aged(machine.work / "build.ninja", "rule do\n  command = $what\n" + "".join(rules))
        return "ninja"
    lines = [f"[ {out} -nt {needs} ] || {command}" for out, (needs, command) in steps.items()][1:]
    script(machine.work / "build.sh", "\n".join(["set -e", *lines, steps["binary"][1]]))
    return "./build.sh"


def edit(machine, name="a.cu"):
    time = (machine.work / "binary").stat().st_mtime + 0.001
    os.utime(machine.work / name, (time, time))


def made(machine):
    """The one decision that the binary's objects have."""
    (line,) = set((machine.work / "binary").read_text().splitlines()) - {"prebuilt"}
    return line


def build(machine, code, refusals=0):
    """Runs it, pasting the fix of each refusal."""
    for _ in range(refusals):
        result = machine.sh(code, status=None)
        assert result.returncode, result.text
        code = re.findall(r"fix: +(.*)", result.text)[0]
    return machine.sh(code).text


TOOLS_AND_SUFFIXES = [
    ("make", ".o"),
    ("make", ".obj"),
    ("make", ".cuo"),
    ("ninja", ".o"),
    ("script", ".cuo"),
]


@pytest.mark.parametrize(("tool", "suffix"), TOOLS_AND_SUFFIXES)
def test_by_path_activating_an_environment_mixes_nothing(machine, tool, suffix):
    command = project(machine, tool, suffix)
    build(machine, command)
    assert "13000" in made(machine)
    machine.venv(cuda="12.6", activate=True)
    edit(machine)
    build(machine, command, refusals=1)
    assert "12060" in made(machine)


@pytest.mark.parametrize(("tool", "suffix"), TOOLS_AND_SUFFIXES)
@pytest.mark.parametrize("is_edited", [False, True])
def test_under_run_another_toolkits_objects_are_rebuilt(machine, tool, suffix, is_edited):
    command = project(machine, tool, suffix)
    build(machine, f"nvcc-shim run --cuda 12.6 -- {command}")
    if is_edited:
        edit(machine)
    assert "out of date" in build(machine, f"nvcc-shim run --cuda 12.9 -- {command}")
    assert "12090" in made(machine)
    compiles = len(machine.calls())
    assert "out of date" not in build(machine, f"nvcc-shim run --cuda 12.9 -- {command}")
    assert is_edited or len(machine.calls()) == compiles


@pytest.mark.parametrize("with_torch", "ab")
def test_one_file_that_uses_pytorch_decides_for_the_others(machine, with_torch):
    venv = machine.venv(cuda="12.6")
    project(machine)
    makefile = machine.work / "Makefile"
    flags = f"{torch_include(venv)} -c {with_torch}.cu"
    aged(makefile, makefile.read_text().replace(f"-c {with_torch}.cu", flags))
    build(machine, "make", refusals=int(with_torch == "b"))
    assert re.findall(r"\d{5}", (machine.work / "binary").read_text()) == ["12060"] * 2
    (machine.work / "a.o").unlink()
    (machine.work / "b.o").unlink()
    build(machine, "make")
    assert re.findall(r"\d{5}", (machine.work / "binary").read_text()) == ["12060"] * 2


def test_a_script_links_with_the_toolkit_of_the_pytorch_that_it_compiled_for(machine):
    flags = torch_include(machine.venv(cuda="12.6"))
    build(machine, project(machine, "script", flags=flags, link="nvcc {} -o binary"))
    assert "12060" in made(machine) and len({call.root for call in machine.calls()}) == 1


def test_a_script_may_build_with_one_toolkit_after_another(machine):
    steps = "nvcc -c a.cu -o a.o; nvcc -c b.cu -o b.o; nvcc a.o b.o -o binary"
    script(
        machine.work / "all.sh",
        f"set -e; for v in 13.0 12.6; do export NVCC_SHIM_CUDA=$v; {steps}; done",
    )
    build(machine, "./all.sh")
    assert "12060" in made(machine)


def test_under_run_a_script_that_asks_only_whether_an_object_exists(machine):
    steps = "for n in a b; do [ -e $n.o ] || nvcc -c $n.cu -o $n.o; done; cat a.o b.o >binary"
    script(machine.work / "build.sh", steps)
    build(machine, "./build.sh")
    build(machine, "nvcc-shim run --cuda 12.6 -- ./build.sh")
    assert "12060" in made(machine)


def test_nvcc_follows_the_door_where_a_makefile_gives_that_to_gxx(machine):
    project(machine, more="host.o")
    with open(machine.work / "Makefile", "a") as makefile:
        include = "$(dir $(shell which nvcc))../include"
        makefile.write(f"host.o: host.cpp\n\tg++ -I{include} -c $< -o $@\n")
    machine.venv(cuda="12.6", activate=True)
    build(machine, "make")
    assert "13000" in made(machine)


def test_by_path_an_object_that_came_after_the_build_is_not_taken_for_its_own(machine):
    build(machine, project(machine))
    machine.sh("sleep 0.02; touch vendor.c; echo prebuilt >vendor.o")
    before = state(machine.work / "vendor.o")
    build(machine, "nvcc-shim run --cuda 12.6 -- make")
    assert state(machine.work / "vendor.o") == before and "12060" in made(machine)


def test_another_project_in_the_same_directory_inherits_no_pytorch(machine):
    build(machine, project(machine, flags=torch_include(machine.venv(cuda="12.6"))))
    machine.sh("rm *.o Makefile; sleep 0.03")
    build(machine, project(machine))
    assert "13000" in made(machine)


WAYS = [("nvcc-shim run -- make", 0), ("make", 1)]


@pytest.mark.parametrize(("command", "refusals"), WAYS)
def test_an_upgrade_of_pytorch_counts_like_another_toolkit(machine, command, refusals):
    venv = machine.venv(cuda="12.6", activate=True)
    project(machine, flags=torch_include(venv))
    build(machine, command)
    version = venv / SITE / "torch/version.py"
    write(version, version.read_text().replace("2.7.1", "2.8.0"))
    edit(machine)
    assert "PyTorch has changed" in build(machine, command, refusals) or refusals
    assert "2.8.0" in made(machine)


@pytest.mark.parametrize(("command", "refusals"), WAYS)
@pytest.mark.parametrize(
    ("setting", "sign"), [("arch = 9.0", "sm_90"), ("add = -DNEW", "-DNEW"), ("remove = -DOLD", "")]
)
@pytest.mark.parametrize("by_variable", [False, True])
def test_so_does_a_setting_that_changes_code(
    machine, command, refusals, setting, sign, by_variable
):
    project(
        machine,
        flags="-DOLD -gencode=arch=compute_80,code=sm_80 -gencode=arch=compute_90,code=sm_90",
    )
    build(machine, command)
    before = made(machine)
    if by_variable:
        key, value = setting.split(" = ")
        machine.env[f"NVCC_SHIM_{key.upper()}"] = value
    else:
        machine.shim("trust", machine.rc(setting))
    edit(machine)
    build(machine, command, refusals)
    assert sign in made(machine) != before


@pytest.mark.parametrize("is_spelled_out", [False, True])
def test_activating_another_pytorch_has_its_objects_rebuilt_once(machine, is_spelled_out):
    first, second = (machine.venv(name, cuda="12.6") for name in ("first", "second"))
    version = second / SITE / "torch/version.py"
    write(version, version.read_text().replace("2.7.1", "2.8.0"))
    torch = torch_include(first if is_spelled_out else Path("$(VIRTUAL_ENV)"))
    rules = f"a.o: a.cu\n\tnvcc {torch} -c $< -o $@\nb.o: b.cu\n\tnvcc -c $< -o $@\n"
    aged(machine.work / "Makefile", f"binary: a.o b.o\n\tcat $^ >$@\n{rules}")
    machine.sh("make", VIRTUAL_ENV=first)
    machine.env["VIRTUAL_ENV"] = second
    edit(machine, "b.cu")
    build(machine, "make", refusals=1)
    edit(machine, "b.cu")
    build(machine, "make")
    assert ("2.7.1" if is_spelled_out else "2.8.0") in (machine.work / "binary").read_text()


def test_a_setting_that_changes_no_code_rebuilds_nothing(machine):
    build(machine, f"nvcc-shim run -- {project(machine)}")
    machine.rc("verbose = 1\nthreads = 2")
    build(machine, "nvcc-shim run -- make")
    assert len(machine.calls()) == 2


def test_a_setting_for_nvcc_leaves_the_objects_of_cxx(machine):
    project(machine, more="host.o")
    with open(machine.work / "Makefile", "a") as makefile:
        makefile.write("host.o: host.cpp\n\t$(CXX) -I$(CUDA_HOME)/include -c $< -o $@\n")
    build(machine, "nvcc-shim run -- make")
    before = state(machine.work / "host.o")
    build(machine, "NVCC_SHIM_ARCH=9.0 nvcc-shim run -- make")
    assert state(machine.work / "host.o") == before and len(machine.calls()) == 4


def test_another_host_compiler_counts_too(machine):
    build(machine, f"nvcc-shim run -- {project(machine)}")
    machine.env["CXX"] = machine.compiler("g++-10", 10)
    assert "host compiler has changed" in build(machine, "nvcc-shim run -- make")
    assert len(machine.calls()) == 4


def test_sources_from_an_archive_without_dates_are_rebuilt_too(machine):
    for name in ("a.cu", "b.cu"):
        aged(machine.work / name, time=1)
    build(machine, f"nvcc-shim run --cuda 12.6 -- {project(machine)}")
    build(machine, "nvcc-shim run --cuda 12.9 -- make")
    assert "12090" in made(machine)


def test_a_pin_has_the_next_make_rebuild(machine):
    build(machine, project(machine))
    machine.shim("pin", "12.6")
    build(machine, "make")
    assert "12060" in made(machine)


def test_a_pin_that_comes_after_make_has_looked_stops_that_build(machine):
    build(machine, project(machine))
    makefile = machine.work / "Makefile"
    aged(
        makefile,
        makefile.read_text()
        .replace("a.o b.o\n", "b.o a.o\n")
        .replace("a.cu\n\t", f"a.cu\n\t@{WAIT}; "),
    )
    edit(machine)
    running = paused(machine, "make")
    machine.sh("sleep 0.03; nvcc-shim pin 12.6")
    assert "would mix" in running.communicate()[1] and running.returncode
    build(machine, "make")
    assert "12060" in made(machine)


def test_an_object_that_was_marked_before_make_started_stops_nothing_when_it_stirs(machine):
    """A compile beside this one may rewrite it at any moment; chmod moves the same clock."""
    build(machine, project(machine))
    makefile = machine.work / "Makefile"
    aged(makefile, makefile.read_text().replace("a.cu\n\t", "a.cu\n\tsleep 0.05; chmod 600 b.o; "))
    machine.shim("pin", "12.6")
    build(machine, "make")
    assert "12060" in made(machine)


def test_a_pin_reaches_the_builds_below_it_that_have_no_settings_of_their_own(machine):
    for name in ("build", "other"):
        write(machine.work / name / "Makefile", "a.o: ../a.cu\n\tnvcc -c $< -o $@\n")
    machine.rc("cuda = 13.0", machine.work / "other")
    machine.sh("make -C build && make -C other")
    machine.shim("pin", "12.6")
    machine.sh("make -C build && make -C other")
    assert [call.root.name for call in machine.calls()[2:]] == ["cuda-12.6"]


def test_an_object_that_ninja_made_past_the_shim_follows_pytorch(machine):
    venv = machine.venv(cuda="12.6", activate=True)
    project(machine, "ninja", flags=torch_include(venv), more="host.o")
    with open(machine.work / "build.ninja", "a") as plan:
        flags = f"-I$$CUDA_HOME/include {torch_include(venv)}"
        plan.write(f"build host.o: do host.cpp\n  what = g++ {flags} -c host.cpp -o host.o\n")
    version = venv / SITE / "torch/version.py"
    for old, new in [("2.7.1", "2.8.0"), ("2.8.0", "2.9.0"), ("2.9.0", "2.10.0")]:
        write(version, version.read_text().replace(old, new))
        build(machine, "nvcc-shim run -- ninja")
        assert new in made(machine)


def test_objects_in_subdirectories_count(machine):
    for name in "ab":
        aged(machine.work / name / "k.cu")
        write(machine.work / name / "Makefile", "k.o: k.cu\n\tnvcc -c k.cu -o k.o\n")
    write(
        machine.work / "Makefile",
        "all:\n\t$(MAKE) -C a\n\t$(MAKE) -C b\n\tcat a/k.o b/k.o >binary\n",
    )
    build(machine, "make")
    machine.env["NVCC_SHIM_CUDA"] = "12.6"
    (machine.work / "b/k.o").unlink()
    build(machine, "make", refusals=1)
    assert "12060" in made(machine)


def test_at_a_prompt_the_link_of_two_toolkits_objects_is_refused(machine):
    for name, release in [("one/a", "12.6"), ("two/b", "13.0")]:
        (machine.work / name).parent.mkdir()
        machine.nvcc("-c", "a.cu", "-o", f"{name}.o", NVCC_SHIM_CUDA=release)
    assert "one/a.o" in machine.refusal("one/a.o", "two/b.o", "-o", "binary")


def test_one_file_may_be_compiled_with_each_toolkit_in_turn(machine):
    for release in ("12.6", "13.0", "12.6"):
        assert machine.nvcc("-c", "a.cu", "-o", "a.o", NVCC_SHIM_CUDA=release).stderr == ""
        assert machine.nvcc("a.cu", "-o", f"a-{release}", NVCC_SHIM_CUDA=release).stderr == ""


def test_two_build_directories_of_one_project_keep_their_toolkits(machine):
    for _ in range(2):
        for release in ("12.6", "13.0"):
            write(machine.work / release / "Makefile", "a.o: ../a.cu\n\tnvcc -c $< -o $@\n")
            build(machine, f"nvcc-shim run --cuda {release} -- make -C {release}")
    assert len(machine.calls()) == 2


@pytest.mark.parametrize("earlier", ["interrupted", "by PATH"])
def test_an_object_that_gxx_made_with_no_nvcc_call_beside_it_is_noticed(machine, earlier):
    host = f"/usr/bin/env g++ -I${{CUDA_HOME:-{machine.door}}}/include -c host.cpp -o out/host.o"
    steps = [
        f"mkdir -p out; [ out/host.o -nt host.cpp ] || {host}",
        '[ -z "$STOP" ] || exit 0',
        "[ -e out/a.o ] || nvcc -c a.cu -o out/a.o || exit; cat out/*.o >binary",
    ]
    script(machine.work / "build.sh", "\n".join(steps))
    machine.shim("run", "--", "./build.sh", STOP="1" if earlier == "interrupted" else None)
    if earlier == "by PATH":
        machine.sh("sleep 0.02; rm out/host.o; ./build.sh")
    build(machine, "nvcc-shim run --cuda 12.6 -- ./build.sh", refusals=1)
    assert "12060" in made(machine)


def test_a_build_that_brings_its_own_toolkit_is_left_to_it(machine, roots):
    aged(machine.work / "more.cpp")
    own = f"$(CXX) -I{roots['12.6']}/include -c $< -o $@"
    rules = f"a.o: a.cu\n\t{roots['12.6']}/bin/nvcc -c $< -o $@\n%.o: %.cpp\n\t{own}\n"
    write(machine.work / "Makefile", f"binary: a.o host.o more.o\n\tcat $^ >$@\n{rules}")
    for _ in range(2):
        build(machine, "nvcc-shim run -- make")
        assert "12060" in made(machine)
        edit(machine, "host.cpp")


@pytest.mark.parametrize("comes", ["before", "between"])
@pytest.mark.parametrize("tool", ["make", "ninja", "script"])
def test_a_prebuilt_object_is_untouched(machine, tool, comes):
    aged(machine.work / "vendor.c")
    vendor = machine.work / "vendor.o"
    command = project(machine, tool, more="vendor.o")
    aged(vendor, "prebuilt\n", OLD + 1)
    build(machine, f"nvcc-shim run --cuda 12.6 -- {command}")
    if comes == "between":
        machine.sh("sleep 0.02; echo prebuilt >vendor.o")
    before = state(vendor)
    build(machine, f"nvcc-shim run --cuda 12.9 -- {command}")
    assert state(vendor) == before and "12090" in made(machine)


def test_an_object_that_the_user_has_replaced_is_no_longer_the_builds(machine):
    build(machine, f"nvcc-shim run --cuda 12.6 -- {project(machine)}")
    machine.sh("sleep 0.02; echo prebuilt >b.o")
    before = state(machine.work / "b.o")
    assert "b.o" in machine.sh("nvcc-shim run --cuda 12.9 -- make", status=2).stderr
    assert state(machine.work / "b.o") == before
    build(machine, "touch b.o; nvcc-shim run --cuda 12.9 -- make")
    assert "12090" in made(machine) and (machine.work / "b.o").read_text() == "prebuilt\n"


@pytest.mark.parametrize(("compiler", "refusals"), [("$(CXX)", 0), ("/usr/bin/env {}/g++", 1)])
def test_the_host_compilers_objects_are_rebuilt_or_else_named(machine, compiler, refusals):
    project(machine, more="host.o")
    with open(machine.work / "Makefile", "a") as makefile:
        compiler = compiler.format(machine.bin)
        makefile.write(f"host.o: host.cpp\n\t{compiler} -I$(CUDA_HOME)/include -c $< -o $@\n")
    build(machine, "nvcc-shim run --cuda 12.6 -- make")
    before = state(machine.work / "host.o")
    if refusals:
        said = machine.shim("run", "--cuda", "12.9", "--", "make", status=2).stderr
        assert "host.o" in said and state(machine.work / "host.o") == before
    build(machine, "nvcc-shim run --cuda 12.9 -- make", refusals)
    assert "12090" in made(machine)


@pytest.mark.parametrize(
    "question",
    [
        "nvcc --version",
        "nvcc-shim env",
        "nvcc-shim which",
        "nvcc-shim list",
        "nvcc-shim explain -- -c a.cu -o a.o",
        "nvcc-shim run -- nvcc --version",
        "nvcc-shim doctor",
        "{python} -c 'import os; os.system(\"nvcc --version\")'",
    ],
)
def test_a_question_changes_no_file(machine, question):
    build(machine, project(machine, flags=f"-I{machine.door}/include"))
    before, python = tree(machine), machine.venv(cuda="12.6", activate=True) / "bin/python"
    result = machine.sh(question.format(python=python), status=None, NVCC_SHIM_CUDA="12.6")
    assert result.stdout and tree(machine) == before


@pytest.mark.parametrize(
    "flags",
    [
        "-Xlinker -rpath={}/lib64",
        "-Xlinker=-rpath,{}/lib64/",
        "-Xcompiler -Wl,-rpath,/mine:{}/lib64",
    ],
)
def test_a_run_time_path_into_the_door_becomes_the_toolkits(machine, flags):
    call = machine.compile("a.cu", "-o", "binary", *flags.format(machine.door).split())
    machine.shim("door", "--cuda", "12.6")
    (path,) = re.findall(r"/[^,:= ]*/lib64", " ".join(call.args))
    assert os.listdir(path).count("libcudart.so.13") and not os.path.exists(
        f"{path}/libcudart.so.12"
    )


def test_the_door_goes_on_offering_the_runtime_of_a_major_that_it_has_left(machine):
    for release in ("12.6", "12.9", "13.0"):
        machine.shim("door", "--cuda", release)
        assert (machine.door / "lib64/libcudart.so.13").exists()
    assert "cuda-12.9" in str((machine.door / "lib64/libcudart.so.12").resolve())


@pytest.mark.parametrize("before", [["nvcc-shim", "run", "--"], []])
def test_a_toolkit_that_a_build_is_using_is_not_removed(machine, mirror, before):
    mirror.publish("12.4.1", machine.toolkit("12.4", machine.root / "published", lib="lib"))
    machine.shim("fetch", "12.4", "--mirror", mirror.url)
    machine.shim("pin", "12.4")
    write(machine.work / "Makefile", f"all:\n\t@nvcc -c a.cu -o a.o; {WAIT}; nvcc -c b.cu -o b.o\n")
    running = paused(machine, *before, "make")
    assert "a build is using cuda-12.4" in machine.shim("remove", "12.4", status=1).stderr
    running.communicate()
    assert running.returncode == 0
    machine.shim("remove", "12.4")


def test_records_of_directories_that_are_gone_do_not_pile_up(machine):
    for name in "abc":
        folder = machine.work / name
        aged(folder / "a.cu")
        machine.nvcc("-c", "a.cu", "-o", "a.o", cwd=folder)
        shutil.rmtree(folder)
    machine.shim("run", "--", "true")
    assert len(list((machine.state / "builds").glob("*.record"))) <= 1


def test_a_damaged_record_stops_no_build(machine):
    build(machine, project(machine))
    for header in (machine.state / "builds").glob("*.record/record"):
        header.write_bytes(header.read_bytes()[:-9])
    edit(machine)
    build(machine, "make")
    assert "13000" in made(machine)
