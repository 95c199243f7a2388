"""The ways in which one binary could come from two toolkits."""

import os
import shutil
import subprocess
from pathlib import Path

import pytest
from machine import SITE, quote, script, torch_include, write

WAIT = "echo waiting; read -r line"


@pytest.fixture
def roots(machine):
    found = {release: machine.toolkit(release) for release in ("12.6", "12.9")}
    found["13.0"] = machine.toolkit("13.0", on_path=True)
    for root in found.values():
        (root / "lib64/libcudart.so").symlink_to(next(root.glob("lib64/*")).name)
    machine.shim("door")
    return found


def paused(machine, *words, **how):
    """Starts a command that prints a line, and then waits for its stdin to close."""
    process = machine.start(*words, options={"stdin": subprocess.PIPE}, **how)
    assert process.stdout.readline() == "waiting\n"
    return process


def as_ninja(machine, plan, code):
    """A Python that runs a ninja, which runs `code`."""
    shutil.copy("/bin/sh", machine.bin / "ninja")
    write(machine.work / "build.ninja", f"\nrule cuda_compile\n{plan}")
    write(machine.work / "steps", code)
    return "import subprocess, sys; status = subprocess.call(['ninja', 'steps'])"


def setup_py(machine, cuda, **how):
    code = "import subprocess; exit(subprocess.call(['nvcc', '--version']))"
    venv = machine.root / cuda if (machine.root / cuda).exists() else machine.venv(cuda, cuda=cuda)
    return machine.run(venv / "bin/python", write(machine.root / "other/setup.py", code), **how)


@pytest.mark.parametrize("first", ["nvcc", "g++"])
def test_a_jit_build_holds_the_door_until_its_ninja_ends(machine, roots, first):
    venv = machine.venv(cuda="12.6")
    machine.shim("door", "--cuda", "12.6")
    flags = f"{torch_include(venv)} -isystem {machine.door}/include"
    slow = script(machine.root / "slow/g++", WAIT)
    step = f"nvcc {flags} -c a.cu; {WAIT}" if first == "nvcc" else f"{slow} {flags} -c a.cpp"
    code = as_ninja(machine, "", step)
    notebook = paused(
        machine, venv / "bin/python", "-c", f"{code}; print('idle', flush=True); input()"
    )
    assert "another build holds" in setup_py(machine, "13.0", status=1).stderr
    notebook.stdin.write("\n")
    notebook.stdin.flush()
    assert notebook.stdout.readline() == "idle\n"
    setup_py(machine, "13.0")
    notebook.communicate("\n")


def test_any_script_that_compiles_through_the_door_holds_it(machine, roots):
    build = script(machine.work / "build.sh", f"nvcc -I{machine.door}/include -c a.cu; {WAIT}")
    holder = paused(machine, build)
    assert f"process {holder.pid} " in machine.shim("door", "--cuda", "12.6", status=1).stderr
    holder.communicate()
    machine.shim("door", "--cuda", "12.6")


def test_a_script_may_move_the_door_between_its_own_builds(machine, roots):
    compile_with = f"nvcc-shim door --cuda $v; nvcc -I{machine.door}/include -c a.cu"
    machine.run(
        script(machine.work / "all.sh", f"set -e; for v in 12.6 13.0; do {compile_with}; done")
    )
    assert [call.root for call in machine.calls()] == [roots["12.6"], roots["13.0"]]


def test_a_move_before_a_builds_first_nvcc_is_noticed(machine, roots):
    write(machine.work / "Makefile", f"all:\n\t@{WAIT}; nvcc -I{machine.door}/include -c a.cu\n")
    build = paused(machine, "make")
    machine.shim("door", "--cuda", "12.6")
    assert "was moved while this build ran" in build.communicate()[1] and build.returncode
    assert machine.calls() == []


def test_a_pin_does_not_change_a_running_build(machine, roots):
    steps = f"nvcc -I{machine.door}/include -c a.cu; {WAIT}; nvcc -dlink a.o"
    write(machine.work / "Makefile", f"all:\n\t@{steps}\n")
    build = paused(machine, "make")
    assert "warning: " in machine.shim("pin", "12.6").stderr
    assert "applies from the next" in build.communicate()[1]
    assert [call.root for call in machine.calls()] == [roots["13.0"]] * 2


def test_calls_that_use_no_folder_of_the_shims_may_switch(machine, roots):
    write(machine.work / "Makefile", "all:\n\tnvcc -c a.cu\n\tNVCC_SHIM_CUDA=12.6 nvcc -c a.cu\n")
    machine.run("make")
    assert [call.root for call in machine.calls()] == [roots["13.0"], roots["12.6"]]


@pytest.mark.parametrize(
    ("record", "text", "output"),
    [
        ("CMakeFiles/3.25.1/CMakeCUDACompiler.cmake", 'set(CMAKE_CUDA_COMPILER_VERSION "12.9.86")', "CMakeFiles/x.dir/a.o"),
        ("CMakeCache.txt", "#\nCUDA_VERSION:STRING=12.9\n", "CMakeFiles/x.dir/a.o"),
        ("meson-info/intro-compilers.json", '{"id": "gcc", "version": "12.2"}, {"id": "nvcc", "version": "12.9.86"}', "x.p/a.o"),
    ],
)  # fmt: skip
def test_a_configured_folder_keeps_its_toolkit(machine, roots, record, text, output):
    write(machine.work / record, text)
    deep = write(machine.work / "sub/file", "").parent
    machine.venv(cuda="12.6", activate=True)
    assert machine.compile("-c", "a.cu", "-o", output, cwd=deep).root == roots["12.9"]
    machine.shim("pin", "12.6")
    assert "was set up for CUDA 12.9" in machine.refusal("-c", "a.cu", "-o", output, cwd=deep)
    assert machine.compile("-c", "a.cu", "-o", "a.o", cwd=deep).root == roots["12.6"]


@pytest.fixture
def makefile(machine, roots):
    """Builds two objects, of which one is then edited."""
    machine.env["FAKE_NVCC"] = 'eval "touch \\${$#}"'
    rules = "all: a.o b.o\n%.o: %.cu\n\tnvcc -I$(CUDA_HOME)/include -c $< -o $@\n"
    write(machine.work / "Makefile", f"CUDA_HOME ?= {machine.door}\n{rules}")
    for name in ("a.cu", "b.cu"):
        os.utime(write(machine.work / name, ""), (1000, 1000))
    return machine.work / "a.o"


def test_run_has_make_rebuild_another_toolkits_objects(machine, roots, makefile):
    for release, compiles in [("12.6", 2), ("12.6", 3), ("12.9", 5)]:
        said = machine.shim("run", "--cuda", release, "--", "make").stderr
        assert len(machine.calls()) == compiles and ("out of date" in said) == (release == "12.9")
        makefile.unlink()


def test_a_move_of_the_door_does_too(machine, roots, makefile):
    machine.run("make")
    makefile.unlink()
    machine.shim("door", "--cuda", "12.6", cwd=machine.home)
    machine.run("make")
    assert [call.root for call in machine.calls()[2:]] == [roots["12.6"]] * 2


def test_when_make_has_already_looked_the_call_is_refused_once(machine, roots, makefile):
    machine.shim("run", "--cuda", "12.6", "--", "make")
    makefile.unlink()
    code = 'eval "$(cd; nvcc-shim env --cuda 12.9)"; make 2>&1'
    fix = machine.sh(code, status=2).stdout.split("fix:")[1].splitlines()[0]
    machine.sh(code.replace("make", fix))
    assert [call.root for call in machine.calls()[2:]] == [roots["12.9"]] * 2


def test_a_kept_module_of_setuptools_is_marked_out_of_date(machine, roots):
    module = machine.work / "build/lib.linux/pkg/_C.so"
    prebuilt = write(module.with_name("libvendor.so"), "")
    (machine.work / "build/temp.linux").mkdir()
    probe = "import subprocess, sys; subprocess.check_call(['nvcc', *sys.argv[1:]])"
    setup = [machine.venv() / "bin/python", write(machine.work / "setup.py", probe)]
    words = ["-DTORCH_EXTENSION_NAME=_C", "-c", "a.cu", "-o", "build/temp.linux/a.o"]
    link = f"sleep 0.02; touch {module} {prebuilt}"
    machine.shim("run", "--cuda=12.6", *setup, *words, FAKE_NVCC=link)
    for release, is_stale in [("12.6", False), ("12.9", True)]:
        machine.sh(f"cd; nvcc-shim run --cuda={release} sh -c 'cd ../work; {setup[0]} setup.py -V'")
        assert (module.stat().st_mtime == 1) == is_stale and prebuilt.stat().st_mtime > 1


def test_a_toolkit_replaced_in_place(machine, roots):
    machine.shim("door", "--cuda", "12.6")
    shutil.rmtree(roots["12.6"])
    machine.toolkit("12.8", roots["12.6"])
    assert "12060" in (machine.door / "include/cuda_runtime_api.h").read_text()
    assert (machine.door / "lib64/libcudart.so").exists()
    words = [f"-I{machine.door}/include", "-c", "a.cu"]
    machine.env["NVCC_SHIM_CUDA"] = roots["12.6"]
    machine.sh(machine.refusal(*words).split("fix:")[1])
    machine.compile(*words)
    assert "12080" in (machine.door / "include/cuda_runtime_api.h").read_text()


@pytest.mark.parametrize(
    ("flag", "place"),
    [
        ("-c -I{}/include", "-I{}/include"),
        ("-c -isystem {}/include/cccl", "{}/include/cccl"),
        ("-c -Iinc,{}/include", "-Iinc,{}/include"),
        ("-L{}/lib64", "-L{}/lib64"),
        ("-L{}/lib64/stubs", "-L{}/lib64/stubs"),
        ("{}/lib64/libcudart.so.13", "{}/lib64/libcudart.so"),
    ],
)
@pytest.mark.parametrize("driver", ["nvcc", "$CXX"])
def test_while_pytorch_builds_a_hard_coded_folder_becomes_the_builds(
    machine, roots, flag, place, driver
):
    venv = machine.venv(cuda="12.6", activate=True)
    machine.env |= {"CXX": script(machine.bin / "my++", 'echo "$@"'), "FAKE_NVCC": 'echo "$@"'}
    flags = f"{flag.format(roots['13.0'])} {torch_include(venv)} -I$CUDA_HOME/include a.cpp"
    result = machine.shim("run", "--", "sh", "-c", f"echo $CUDA_HOME; {driver} {flags}")
    view, received = result.stdout.splitlines()
    if "," in flag and driver != "nvcc":  # one directory to gcc, and no toolkit's
        assert flag.format(roots["13.0"]) in received
    else:
        assert place.format(view) in received.split() and "13.0" not in received


@pytest.mark.parametrize("prefix", ["conda", "envs/torch"])
def test_a_folder_that_holds_other_software_stays_behind_the_builds(machine, roots, prefix):
    conda = machine.toolkit("12.9", machine.root / prefix)
    (conda / "conda-meta").mkdir()
    call = machine.compile(torch_include(machine.venv(cuda="12.6")), f"-I{conda}/include", "a.cu")
    assert "/views/cuda-12.6-" in call.args[1] and call.args[2] == f"-I{conda}/include"


@pytest.mark.parametrize(("plan", "status"), [("build a.o: compile a.cpp\n", 1), ("", 0)])
def test_by_path_alone_that_is_refused_where_gxx_would_keep_the_folder(
    machine, roots, plan, status
):
    venv = machine.venv(cuda="12.6")
    machine.shim("door", "--cuda", "12.6")
    flags = f"-I{roots['13.0']}/include {torch_include(venv)} -I{machine.door}/include"
    write(
        machine.work / "setup.py",
        as_ninja(machine, plan, f"nvcc {flags} -c a.cu") + "; exit(status)",
    )
    said = machine.run(venv / "bin/python", "setup.py", status=status).stderr
    assert (f"fix:     nvcc-shim run -- {venv}/bin/python setup.py" in said) == bool(status)


@pytest.mark.parametrize("flags", ["-I{}/include -c k.cu", "x.cu -L{}/lib64 -cudart shared"])
def test_the_commands_own_choice_beats_a_preference(machine, roots, flags):
    machine.venv(cuda="12.6", activate=True)
    words = flags.format(roots["13.0"]).split()
    call = machine.compile(*words)
    assert (call.root, call.args, call.stderr) == (roots["13.0"], words, "")
    assert "takes the" in machine.refusal(*words, NVCC_SHIM_CUDA="12.6")


def test_cxx_leaves_a_build_with_a_toolkit_of_its_own_alone(machine, roots):
    machine.env["CXX"] = script(machine.bin / "my++", 'echo "$@"')
    own = f"-c -I{roots['12.6']}/include a.cpp"
    assert machine.shim("run", "sh", "-c", f"$CXX {own}").stdout == f"{own}\n"
    said = machine.shim("run", "sh", "-c", f"$CXX {own} -I$CUDA_HOME/include", status=1).stderr
    assert f"run --cuda {roots['12.6']} -- " in said


def test_run_takes_another_toolkit_off_the_compilers_search_paths(machine, roots):
    stale = {"CPATH": f"/mine:{roots['13.0']}/include", "LIBRARY_PATH": roots["13.0"] / "lib64"}
    result = machine.shim("run", "--cuda=12.6", "sh", "-c", "echo $CPATH $LIBRARY_PATH", **stale)
    assert result.stdout.startswith("/mine ") and "13.0" not in result.stdout


def test_a_launcher_sees_what_nvcc_would_read_elsewhere(machine, roots):
    script(machine.bin / "ccache", 'echo "$@"')
    write(machine.work / "flags", "-DA=1")
    machine.env |= {"NVCC_SHIM_LAUNCHER": "ccache", "NVCC_CCBIN": "g++"}
    seen = machine.nvcc("--options-file=flags", "-c", "a.cu").stdout.split()[1:]
    assert seen == ["-DA=1", "-c", "a.cu", "-ccbin", shutil.which("g++", path=machine.env["PATH"])]


def wheels(venv, files):
    for name in files.split():
        write(venv / SITE / "nvidia" / name, str(venv))
    return venv


def view_for(machine, venv):
    return Path(machine.shim("run", "--python", venv, "sh", "-c", "printf %s $CUDA_HOME").stdout)


@pytest.mark.parametrize(("release", "folder"), [("12.6", "cublas"), ("13.0", "cu13")])
def test_a_view_borrows_whole_libraries_from_its_own_pytorch(machine, release, folder):
    root = machine.toolkit(release, libraries=False)
    write(root / "include/cusparse.h", "own")
    names = "include/cublas_v2.h lib/libcublas.so.12 include/cusparse.h include/cusparse_v2.h include/cuda_fp4.h"
    files = (
        " ".join(f"{folder}/{name}" for name in names.split())
        + " nccl/include/nccl.h cu14/include/cufft.h"
    )
    first, second = (wheels(machine.venv(name, cuda=release), files) for name in "ab")
    view, other = view_for(machine, first), view_for(machine, second)
    shutil.rmtree(second)
    held = {path.name: path.read_text() for path in view.glob("[il]*/*") if path.is_file()}
    assert (
        held["cublas_v2.h"] == held["libcublas.so"] == held["nccl.h"] == str(first)
        and view != other
    )
    assert held["cusparse.h"] == "own" and not {"cusparse_v2.h", "cuda_fp4.h", "cufft.h"} & set(
        held
    )
    assert f"-L{view}/lib64" in machine.compile("x.cu", VIRTUAL_ENV=first).args


def test_deleting_the_environment_that_the_door_borrows_from_breaks_no_other(machine):
    machine.toolkit("12.6", libraries=False)
    gone, kept = (wheels(machine.venv(n, cuda="12.6"), "cublas/include/cublas_v2.h") for n in "ab")
    machine.shim("door", "--python", gone)
    shutil.rmtree(gone)
    machine.compile(torch_include(kept), f"-I{machine.door}/include", "-c", "a.cu")
    assert (machine.door / "include/cublas_v2.h").read_text() == str(kept)


def test_a_huge_options_file_is_repaired_without_outgrowing_the_command_line(machine, roots):
    names = [f'-DN{number}="a b"' for number in range(200_000)]
    write(machine.work / "flags", " ".join([*names, "-arch=sm_35"]))
    copy = f"cat ${{1#*=}} >{quote(machine.work)}/seen"
    assert machine.compile("-optf", "flags", "-c", FAKE_NVCC=copy).args[1:] == ["-c"]
    seen = (machine.work / "seen").read_text().splitlines()
    assert (len(seen), seen[0], seen[-1]) == (200_001, '"-DN0=a b"', '"-arch=sm_75"')


def test_a_guarded_quote_in_a_variable_survives_a_repair(machine, roots):
    call = machine.compile("-c", NVCC_APPEND_FLAGS=r'-DA="\"a b\"" -arch=sm_35')
    assert call.args == ["-c", r'-DA="\"a b\""', "-arch=sm_75"]
