"""The extensions of one package are compiled at once, by the real setuptools and PyTorch."""

import pytest
from machine import script, write

SETUP = """\
import os
from setuptools import setup
from torch.utils.cpp_extension import BuildExtension, CppExtension

class Inspecting(BuildExtension):
    def build_extension(self, extension):
        super().build_extension(extension)
        assert os.path.exists(self.get_ext_fullpath(extension.name))

# The third shares a source, and so an object, with the first.
sources = {"one": "a.cpp", "two": "b.cpp", "three": "a.cpp"}
command = Inspecting if os.environ.get("INSPECTS") else BuildExtension
setup(
    name="trio",
    py_modules=[],
    ext_modules=[
        CppExtension(name, [source], extra_compile_args=[f"-DNUMBER={number}"])
        for number, (name, source) in enumerate(sources.items())
    ],
    cmdclass={"build_ext": command.with_options(use_ninja=bool(os.environ.get("NINJA")))},
)
"""
SOURCE = 'extern "C" int number() { return NUMBER; }\n'
# Neither source is compiled until the other is being compiled too.
MEETING = """\
for word; do case $word in *.cpp) touch "$MEETS/${word##*/}" ;; esac; done
timeout 60 sh -c 'until [ -e "$MEETS/a.cpp" -a -e "$MEETS/b.cpp" ]; do sleep 0.1; done' && exec "$@"
"""
NUMBERS = "import ctypes, glob; print([ctypes.CDLL(glob.glob(f'./{n}.*.so')[0]).number() for n in ('one', 'two', 'three')])"


@pytest.fixture
def build(real, venv):
    write(real.work / "setup.py", SETUP)
    write(real.work / "a.cpp", SOURCE)
    write(real.work / "b.cpp", SOURCE)
    line = ["run", "--", venv / "bin/python", "setup.py", "build_ext", "--inplace"]
    return lambda **how: real.shim(*line, **how)


def numbers(real, venv):
    libraries = next(venv.glob("lib/*/site-packages/torch/lib"))
    return real.run(venv / "bin/python", "-c", NUMBERS, LD_LIBRARY_PATH=libraries).stdout


@pytest.mark.parametrize("ninja", [None, 1])
def test_extensions_compile_at_once_and_each_gets_its_own_object(real, venv, build, ninja):
    real.next_on_path(venv / "bin")
    meeting = script(real.bin / "meeting", MEETING)
    result = build(NINJA=ninja, NVCC_SHIM_LAUNCHER=meeting, MEETS=real.home)
    assert ("[2/2]" in result.text) == bool(ninja)
    assert numbers(real, venv) == "[0, 1, 2]\n"


def test_a_script_that_looks_at_each_result_finds_it(real, venv, build):
    build(INSPECTS=1)
    assert numbers(real, venv) == "[0, 1, 2]\n"


def test_an_error_ends_the_build(real, build):
    write(real.work / "b.cpp", "no such type;")
    assert "b.cpp:1:1: error" in build(status=1).text
    assert not list(real.work.glob("*.so"))
