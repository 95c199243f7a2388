"""A notice gets to the person once for each build, although pip hides the build's output."""

import os
import pty

import pytest
from machine import SITE, fake_torch, script, torch_include, write

# As pip does, it shows the output of a build only when that fails.
PIP = """\
import os, subprocess, sys
env = dict(os.environ)
if "--no-build-isolation" not in sys.argv:
    env["PATH"] = env["OVERLAY"] + "/bin:" + env["PATH"]
    env["PYTHONPATH"] = env["OVERLAY"] + "/" + {site!r}
build = subprocess.run([sys.executable, "setup.py"], env=env, capture_output=True, text=True)
sys.exit(build.returncode and build.stderr)
"""
SETUP = """\
import mmap, subprocess, torch.utils.cpp_extension
with open(torch.__path__[0] + "/lib/libtorch_python.so", "r+b") as library:
    loaded = mmap.mmap(library.fileno(), 0)
flags = [f"-I{torch.__path__[0]}/include", "-arch=sm_35", "-c"]
for words in ["--version"], *([*flags, f"{name}.cu"] for name in "abc"):
    subprocess.check_call(["nvcc", *words])
"""
REPAIR = "nvcc-shim: -arch=sm_35 -> -arch=sm_50"


@pytest.fixture
def pip(machine):
    machine.toolkit("12.6")
    machine.toolkit("13.0", on_path=True)
    venv = machine.venv(cuda="12.6", activate=True)
    write(machine.work / "setup.py", SETUP)
    overlay = machine.env["OVERLAY"] = machine.root / "tmp/pip-build-env-1/overlay"
    version = fake_torch(overlay / SITE, "13.0") / "version.py"
    for root in (venv, overlay):
        write(root / SITE / "torch/lib/libtorch_python.so", "mapped")
    version.write_text(version.read_text().replace("2.7.1", "2.16.0"))
    return write(venv / "bin/pip", f"#!{venv}/bin/python\n{PIP.format(site=SITE)}", True)


def on_terminal(machine, *words):
    terminal, own_end = pty.openpty()
    options = {"stdin": own_end, "start_new_session": False}
    machine.run(
        "setsid", "--ctty", "sh", "-c", '"$@"; echo end >/dev/tty', "sh", *words, options=options
    )
    shown = b""
    while not shown.endswith(b"end\r\n"):
        shown += os.read(terminal, 65536)
    return shown.decode()


@pytest.mark.native  # qemu tells a process a false start time of its own
def test_run_prints_each_once_and_the_journal_has_every_file(machine, pip):
    said = machine.shim("run", "--", pip, "install", "--no-build-isolation", ".").stderr
    assert said.count(REPAIR) == said.count("using CUDA 12.6") == 1
    files = [entry["subject"][-4:] for entry in machine.json("log") if "sm_35" in entry["text"]]
    assert files == ["a.cu", "b.cu", "c.cu"] and not list(machine.state.glob("cache/told/*"))


@pytest.mark.parametrize("way", ["path", "hook"])
def test_without_run_they_go_to_the_terminal(machine, pip, way):
    if way == "hook":
        machine.shim("enable")
        machine.env["CUDA_HOME"] = machine.toolkits / "cuda-13.0"
    shown = on_terminal(machine, pip, "install", "--no-build-isolation", ".")
    assert shown.count(REPAIR) == 1 and shown.count("overrides CUDA_HOME=") == (way == "hook")
    assert ("overrides CUDA_HOME=" in machine.shim("log").stdout) == (way == "hook")


@pytest.mark.parametrize("before", [[], ["nvcc-shim", "run", "--"]])
def test_a_make_build_hears_each_once_and_nothing_of_pytorch(machine, before):
    machine.toolkit("12.6")
    write(machine.work / "Makefile", "all: a b c d\na b c d:\n\t@nvcc -arch=sm_35 -c $@.cu\n")
    for _ in range(2):
        said = machine.run(*before, "make", "-j4").stderr
        assert said.count(REPAIR) == 1 and "TORCH" not in said


@pytest.mark.parametrize("way", ["path", "hook", "run"])
def test_an_isolated_build_against_another_pytorch_is_named_with_its_fix(machine, pip, way):
    if way == "hook":
        machine.shim("enable")
    if way == "run":
        said = machine.shim("run", "--", pip, "install", ".", status=1).stderr
    else:
        said = on_terminal(machine, pip, "install", ".")
    assert said.count("brought PyTorch 2.16.0, and the environment has 2.7.1") == 1
    assert "brought PyTorch" in machine.shim("log").stdout
    fix = said.split("fix:")[1].splitlines()[0]
    assert "--no-build-isolation" in fix and "brought" not in machine.sh(fix).stderr
    assert machine.calls()[-1].root.name == "cuda-12.6"


def test_a_fix_names_the_command_in_full_where_it_is_not_on_path(machine, pip):
    machine.env["PATH"] = machine.env["PATH"].replace(f"{machine.door}/bin:", "")
    said = machine.shim("which", "--cuda", "12.4", status=1).stderr
    assert f"fix:     {machine.door}/bin/nvcc-shim fetch 12.4" in said


def test_a_flag_that_is_removed_three_times_is_told_once(machine, pip):
    said = machine.nvcc("-g", "-O2", "-g", "-g", "-c", "a.cu", NVCC_SHIM_REMOVE="-g").stderr
    assert said.count("dropped -g") == 1


@pytest.mark.native  # qemu tells a process a false start time of its own
def test_run_says_that_native_finds_no_gpu(machine, pip):
    said = machine.shim("run", "nvcc", "-c", "a.cu", NVCC_SHIM_ARCH="native").stderr
    assert said.count("no GPU was found") == 1


def test_cmake_gets_the_gpus_where_there_is_none_to_ask(machine, pip):
    assert (
        machine.shim("run", "printenv", "CUDAARCHS", NVCC_SHIM_GPUS="8.6 9.0").stdout == "86;90\n"
    )


@pytest.mark.parametrize(
    ("listed", "flag", "added"),
    [
        (None, "-I/home/me/research/include", ["-arch=sm_86"]),
        ("8.0", "-Xcompiler=-march=native", ["-gencode=arch=compute_80,code=sm_80"]),
        (None, "-O3", []),
    ],
)
def test_a_flag_that_pytorch_takes_for_a_target_costs_none(machine, pip, listed, flag, added):
    machine.gpus("8.6")
    words = [torch_include(pip.parent.parent), "-DTORCH_EXTENSION_NAME=x", flag, "-c", "a.cu"]
    assert machine.compile(*words, TORCH_CUDA_ARCH_LIST=listed).args == words + added


def test_a_compiler_keeps_its_terminal_while_its_output_is_held_back(machine, pip):
    terminal, own_end = pty.openpty()
    behaviour = "[ -t 2 ] && head -c 3000 /dev/zero | tr '\\0' x >&2"
    machine.nvcc("-c", "a.cu", FAKE_NVCC=behaviour, options={"stderr": own_end})
    assert os.read(terminal, 4096) == b"x" * 3000


def test_run_offers_a_download_only_on_a_terminal(machine, mirror, pip):
    mirror.publish_fake(machine, "12.4")
    fake_torch(pip.parent.parent / SITE, "12.4")
    machine.env |= {"NVCC_SHIM_MIRROR": mirror.url, "NVCC_SHIM_MATCH": "exact"}
    line = ["--", pip.with_name("python"), "-V"]
    assert "run --fetch -- " in machine.shim("run", *line, status=1).stderr
    for answer, status in [(b"n\n", 1), (b"y\n", 0)]:
        terminal, own_end = pty.openpty()
        os.write(terminal, answer)
        machine.shim("run", *line, status=status, options={"stdin": own_end, "stderr": own_end})
        shown = os.read(terminal, 65536)
        assert b" MB" in shown and b"EULA" in shown and bool(mirror.downloads()) == (status == 0)


def test_run_fetch_gets_the_exact_release_where_another_could_stand_in(machine, mirror, pip):
    mirror.publish_fake(machine, "12.4")
    fake_torch(pip.parent.parent / SITE, "12.4")
    script(machine.bin / "build", "nvcc --version")
    machine.env["NVCC_SHIM_MIRROR"] = mirror.url
    assert "release 12.6" in machine.shim("run", "build").stdout and mirror.downloads() == []
    assert "release 12.4" in machine.shim("run", "--fetch", "build").stdout
