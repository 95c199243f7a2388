"""The import hook acts on extension builds alone. tests/real has the same on a real PyTorch."""

import json
import os
import shutil
from pathlib import Path

import pytest
from machine import ROOT, SITE, Machine, script, write
from releases import COMMITS, released_door, upgrade

# The shape of PyTorch's own. Its "ninja" compiles a.cu when a.o is older.
BUILDER = """\
import os, subprocess
CUDA_HOME = os.environ.get("CUDA_HOME") or os.environ.get("CUDA_PATH")
TORCH = os.path.dirname(os.path.dirname(__file__))
def _join_cuda_home(*paths):
    return os.path.join(CUDA_HOME, *paths)
def include_paths():
    return [_join_cuda_home("include"), os.getenv("CUDA_INC_PATH")]
def get_cxx_compiler():
    return os.environ.get("CXX", "c++")
def _run_ninja_build(build_directory, verbose):
    subprocess.run(["make", "-s"], cwd=build_directory, env=os.environ.copy(), check=True)
def _write_ninja_file_and_build_library(name, build_directory, meanwhile):
    rule = f"a.o: ../a.cu\\n\\t{_join_cuda_home('bin', 'nvcc')} -I{TORCH}/include -c $< -o $@\\n"
    with open(os.path.join(build_directory, "Makefile"), "w") as file:
        file.write(rule)
    meanwhile()
    _run_ninja_build(build_directory, False)
    return {**os.environ, "SEEN": _join_cuda_home()}
def load(meanwhile=lambda: None):
    os.makedirs("jit", exist_ok=True)
    return _write_ninja_file_and_build_library("a", build_directory="jit", meanwhile=meanwhile)
class build_ext:
    def run(self):
        self.seen = {**__import__("os").environ, "SEEN": CUDA_HOME}
        self.check()
class BuildExtension(build_ext):
    check = staticmethod(lambda: None)
"""
INDUCTOR = """\
import subprocess
def sees():
    from torch.utils import cpp_extension as e
    from torch.utils.cpp_extension import CUDA_HOME
    variables = subprocess.check_output(["env"], text=True).splitlines()
    return [CUDA_HOME, e.CUDA_HOME, e.include_paths(), e.get_cxx_compiler(), sorted(variables)]
"""
PRELUDE = """\
import json, os, threading
from torch.utils import cpp_extension as e
from torch._inductor import sees
def show(value): print(json.dumps(value))
"""
WRITES_OUTPUT = 'for word; do [ "$last" != -o ] || echo "$0" >"$word"; last=$word; done'


def furnish(machine):
    machine.toolkit("11.8")
    stale = machine.toolkit("12.5", on_path=True)
    machine.env |= {"CUDA_PATH": stale, "CUDA_INC_PATH": stale / "include"}
    machine.env |= {"FAKE_NVCC": WRITES_OUTPUT, "CPATH": stale / "include"}
    machine.env["NVCC_SHIM_HOST_COMPILER"] = "keep"
    venv = machine.venv(cuda="11.8", activate=True)
    write(venv / SITE / "torch/utils/cpp_extension.py", BUILDER)
    write(venv / SITE / "torch/_inductor/__init__.py", INDUCTOR)
    os.utime(write(machine.work / "a.cu", ""), (1000, 1000))
    return venv


@pytest.fixture
def venv(machine):
    return furnish(machine)


def shown(machine, code, name="train.py", **how):
    result = machine.run("python", write(machine.work / name, PRELUDE + code), **how)
    assert result.stderr == "" or name == "setup.py"
    return [json.loads(line) for line in result.stdout.splitlines()]


def release_of(view):
    return (Path(view) / ".nvcc").resolve().parents[1].name


def test_inductor_sees_the_machine_as_it_was_before_during_and_after_a_build(machine, venv):
    (bare,) = shown(machine, "show(sees())")
    machine.shim("enable")
    code = """\
def meanwhile():
    thread = threading.Thread(target=lambda: show(sees()))
    thread.start(), thread.join()
show(sees()), show(e.load(meanwhile)), show(sees())
"""
    before, during, build, after = shown(machine, code)
    assert before == during == after == bare
    assert [call.root.name for call in machine.calls()] == ["cuda-11.8"]
    assert release_of(build["SEEN"]) == "cuda-11.8" and "CPATH" not in build


def test_a_job_that_builds_nothing_has_nothing_decided(machine, venv):
    machine.shim("enable")
    machine.rc("nonsense")
    shown(machine, "sees()")
    assert machine.probes() == [] and not machine.state.exists()


def test_a_package_that_asks_the_builder_gets_what_its_build_will(machine, venv):
    machine.shim("enable")
    code = "from torch.utils.cpp_extension import CUDA_HOME\n"
    code += "show([CUDA_HOME, e.include_paths(), e.get_cxx_compiler()]), show(e.load())"
    asked, build = shown(machine, code)
    assert asked == [build["SEEN"], [f"{build['SEEN']}/include"] * 2, build["CXX"]]
    assert machine.shim("log").stdout.count("overrides CUDA_PATH=") == 1


def test_what_the_program_sets_after_the_import_counts(machine, venv):
    machine.shim("enable")
    code = """\
e.CUDA_HOME
os.environ.update(TORCH_CUDA_ARCH_LIST="sm_86", NVCC_SHIM_CUDA="12.5")
show(e.CUDA_HOME)
del os.environ["NVCC_SHIM_CUDA"]
show(e.load()), show(os.environ["TORCH_CUDA_ARCH_LIST"])
e.CUDA_HOME = "/mine"
show([e.CUDA_HOME, e.include_paths()[0]])
"""
    pinned, build, own_list, own_home = shown(machine, code)
    assert release_of(pinned) == "cuda-12.5"
    assert (build["TORCH_CUDA_ARCH_LIST"], own_list) == ("8.6", "sm_86")
    assert own_home == ["/mine", "/mine/include"]


def test_a_setup_py_is_a_build_throughout(machine, venv):
    machine.shim("enable")
    (home, *_, variables), build = shown(machine, "show(sees()), show(e.load())", "setup.py")
    assert release_of(home) == "cuda-11.8" and home == build["SEEN"]
    assert f"CUDA_HOME={home}" in variables and not any(v.startswith("CPATH=") for v in variables)


def test_setuptools_in_another_program_has_the_variables_while_it_builds(machine, venv):
    (bare,) = shown(machine, "show(sees())")
    machine.shim("enable")
    code = """\
command = e.BuildExtension()
command.check = lambda: 1 / 0
try: command.run()
except ZeroDivisionError: show(command.seen), show(sees())
"""
    build, after = shown(machine, code)
    assert release_of(build["SEEN"]) == "cuda-11.8" and build["CUDA_HOME"] == build["SEEN"]
    assert after == bare


@pytest.mark.parametrize("name", ["train.py", "setup.py"])
def test_a_jit_directory_is_rebuilt_for_another_toolkit_and_only_then(machine, venv, name):
    machine.toolkit("11.7")
    machine.shim("enable")
    for release in ("11.8", "11.8", "11.7", "11.7"):
        shown(machine, "e.load()", name, NVCC_SHIM_CUDA=release)
    assert [call.root.name for call in machine.calls()] == ["cuda-11.8", "cuda-11.7"]


@pytest.mark.parametrize("change", ["setting", "PyTorch"])
def test_a_jit_directory_is_rebuilt_after_any_other_change_of_the_decision(machine, venv, change):
    machine.shim("enable")
    shown(machine, "e.load()")
    if change == "setting":
        machine.rc("add = -DNEW")
    else:
        version = venv / SITE / "torch/version.py"
        version.write_text(version.read_text().replace("2.7.1", "2.8.0"))
    for _ in range(2):
        shown(machine, "e.load()", NVCC_SHIM_VERBOSE="quiet")
        assert len(machine.calls()) == 2


def test_a_build_in_the_working_directory_leaves_the_projects_below_it_alone(machine, venv):
    machine.shim("enable")
    other = write(machine.work / "other/Makefile", "a.o:\n\tnvcc -c ../a.cu -o $@\n").parent
    machine.shim("run", "--cuda", "12.5", "--", "make", cwd=other)
    built = (other / "a.o").stat().st_mtime_ns
    shown(machine, "e.BuildExtension().run()")
    assert (other / "a.o").stat().st_mtime_ns == built


def test_the_builder_stays_an_ordinary_module(machine, venv):
    machine.shim("enable")
    code = """\
import importlib, inspect, pickle
from unittest import mock
view = e.CUDA_HOME
with mock.patch.object(e, "CUDA_HOME", "/mine"):
    assert e.CUDA_HOME == "/mine"
assert e.CUDA_HOME == view and pickle.loads(pickle.dumps([e, e._run_ninja_build]))[0] is e
assert "def _run_ninja_build" in inspect.getsource(e._run_ninja_build)
show([view, importlib.reload(e).CUDA_HOME])
"""
    ((view, reloaded),) = shown(machine, code)
    assert release_of(view) == "cuda-11.8" and reloaded == view


def test_another_import_hook_that_asks_every_finder_works_beside_it(machine, venv):
    machine.shim("enable")
    code = """\
import importlib.util, sys
class Other:
    is_busy = False
    def find_spec(self, name, *_):
        if not self.is_busy:
            self.is_busy = True
            spec = importlib.util.find_spec(name)
            self.is_busy = False
            return spec
sys.meta_path.insert(int(sys.argv[1]), Other())
from torch.utils.cpp_extension import CUDA_HOME
print(CUDA_HOME)
"""
    for place in (0, 1):
        assert release_of(machine.run("python", "-c", code, place).text.strip()) == "cuda-11.8"


def test_an_entry_without_a_value_unsets_its_variable(machine, venv):
    shutil.copytree(ROOT / "python", venv / SITE, dirs_exist_ok=True)
    script(venv / SITE / "nvcc_shim/bin/nvcc-shim", r"printf '%s\0' A B= C=x=y NEVER_SET")
    code = "show([os.environ.get(name) for name in 'ABC'])"
    assert shown(machine, code, A=1, B=1) == [[None, "", "x=y"]]


@pytest.mark.parametrize("release", COMMITS)
def test_a_hook_that_an_earlier_release_enabled_works_and_renews_itself(tmp_path, release):
    machine = Machine(tmp_path.resolve() / "m", released_door(release))
    furnish(machine)
    (bare,) = shown(machine, "show(sees())")
    machine.shim("enable")
    assert shown(machine, "show(sees())") != [bare]
    upgrade(machine)
    # This Python starts with the old code, which can only set variables for the whole process.
    (first,) = shown(machine, "show(e.load())")
    second, seen = shown(machine, "show(e.load()), show(sees())")
    assert release_of(first["SEEN"]) == "cuda-11.8" and second["SEEN"] == first["SEEN"]
    assert seen == bare


@pytest.mark.parametrize(("minor", "gets_it"), [(15, False), (18, True)])
def test_only_a_python_that_ignores_the_pth_file_gets_the_slow_one(machine, minor, gets_it):
    site = write(machine.root / f"lib/python3.{minor}/site-packages/nvcc_shim.start", "").parent
    machine.shim("enable", "--python", script(machine.root / "bin/python", f"echo ={site}"))
    assert [path.read_text() for path in site.glob("*.start")] == ["nvcc_shim:install\n"] * gets_it
