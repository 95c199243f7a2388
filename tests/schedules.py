"""
Builds whose steps can be interleaved. Each is a chain of real processes, as the shim would find
above a compile; they are shells that bear the names python, ninja and make, and obey a pipe.
The compilers write into each object the releases that they were and that they read.
"""

import os
import shutil
import subprocess

from machine import SITE, quote, script, write

LOOP = """\
[ -n "${IN_LOOP-}" ] || exec 3<&0 4>&1
export IN_LOOP=1
echo 0 >&4
while read -r line <&3; do eval "$line" </dev/null >>"$LOG" 2>&1; echo $? >&4; done
"""
# A compile reads two headers, which need not come from one folder; a link takes objects and -L.
COMPILE = """\
folders= objects= libraries=
while [ $# -gt 0 ]; do
    case $1 in
    -o) out=$2; shift ;;
    -I*) folders="$folders ${1#-I}" ;;
    -L*) libraries="$libraries ${1#-L}" ;;
    *.o) objects="$objects $1" ;;
    esac
    shift
done
first() { for folder in $2; do [ ! -e "$folder/$1" ] || { read -r a b c <"$folder/$1"; echo $c; return; }; done; exit 1; }
{
    [ -z "$own" ] || echo $own
    if [ -n "$objects" ]; then
        for object in $objects; do while read -r line; do echo $line; done <$object; done
        first libcudart.so "$libraries ${top:+$top/lib64}"
    else
        for header in cuda_runtime_api.h driver_types.h; do first $header "$folders ${top:+$top/include}"; done
    fi
} >"$out"
"""
KINDS, WAYS = ("setup", "jit", "make", "cmake"), ("path", "run", "hook")
SOURCE_TIME = 1000


def number(release):
    major, minor = map(int, release.split("."))
    return major * 1000 + minor * 10


class World:
    """Toolkits 12.1, 12.6 and 13.0, of which 12.6 can be replaced by 12.8; a PyTorch for each."""

    def __init__(self, machine, mirror):
        self.machine = machine
        machine.only_fake_compilers()
        self.compile = write(machine.root / "compile.sh", COMPILE)
        self.loop = write(machine.root / "loop", LOOP)
        machine.env |= {"LOG": machine.root / "log", "NVCC_SHIM_MIRROR": mirror.url}
        for name in ("gcc", "g++", "c++"):
            asked = 'case $1 in -x | -print*) echo "#define __GNUC__ 11"; exit ;; esac'
            script(machine.bin / name, f"{asked}; own= top=; . {quote(self.compile)}")
        for name in ("make", "ninja"):
            shutil.copy("/bin/sh", machine.bin / name)
        self.venvs = {}
        for release in ("12.1", "12.6", "13.0"):
            self.toolkit(release, machine.toolkits / f"cuda-{release}")
            venv = self.venvs[release] = machine.venv(release, cuda=release)
            (venv / "bin/python").unlink()
            shutil.copy("/bin/sh", venv / "bin/python")
        self.spare = self.toolkit("12.8", machine.root / "spare")
        mirror.publish("12.4.1", self.toolkit("12.4", machine.root / "published", "lib"))
        machine.next_on_path(machine.toolkits / "cuda-13.0/bin")
        self.active = machine.env["VIRTUAL_ENV"] = machine.root / "active"
        self.activate("13.0")

    def toolkit(self, release, root, lib="lib64"):
        self.machine.toolkit(release, root, lib=lib)
        nvcc = root / "bin/nvcc"
        questions = nvcc.read_text().split("printf '%s\\0'")[0]
        write(nvcc, f"{questions}own={number(release)} top=${{0%/bin/*}}; . {quote(self.compile)}")
        write(root / "include/driver_types.h", f"// release {number(release)}\n")
        runtime = write(
            root / lib / f"libcudart.so.{release[:2]}", f"the release {number(release)}\n"
        )
        (root / lib / "libcudart.so").symlink_to(runtime.name)
        return root

    def activate(self, release):
        self.active.unlink(missing_ok=True)
        self.active.symlink_to(self.venvs[release])

    def upgrade(self):
        installed, passing = self.machine.toolkits / "cuda-12.6", self.machine.root / "passing"
        installed.rename(passing)
        self.spare.rename(installed)
        passing.rename(self.spare)

    def shim(self, *words, **how):
        return self.machine.shim(*words, status=None, **how).returncode


class Refused(Exception):
    pass


class Build:
    def __init__(self, world, folder, kind, way, release, rng):
        self.world, self.folder, self.kind, self.way, self.rng = world, folder, kind, way, rng
        self.venv, self.process, self.releases = world.venvs[release], None, None

    def say(self, line):
        self.process.stdin.write(line + "\n")
        self.process.stdin.flush()
        self.hear()

    def hear(self):
        if self.process.stdout.readline() != "0\n":
            raise Refused

    def ask(self, code):
        self.say(f"{{ {code}; }} >answer")
        return (self.folder / "answer").read_text().strip()

    def start(self):
        machine = self.world.machine
        top = [self.venv / "bin/python", "setup.py" if self.kind == "setup" else "notebook.py"]
        shutil.copy(self.world.loop, self.folder / top[1])
        if self.kind in ("make", "cmake"):
            top = ["make", self.world.loop]
        # These two ask for no version, so their user points the door first.
        if self.way == "path" and self.kind in ("jit", "make"):
            active = {"VIRTUAL_ENV": self.venv} if self.kind == "jit" else {}
            if self.world.shim("door", cwd=self.folder, **active):
                raise Refused
        before = ["nvcc-shim", "run", "--"] if self.way == "run" else []
        options = {"stdin": subprocess.PIPE, "stderr": subprocess.DEVNULL}
        self.process = machine.start(*before, *top, cwd=self.folder, options=options)
        self.hear()
        if self.way == "hook":
            entries = self.ask(f"nvcc-shim hook {self.venv / SITE}/torch").split("\0")[:-1]
            self.say("; ".join(f"export {quote(entry)}" for entry in entries) or ":")
        return self.ask(f"echo ${{CUDA_HOME:-{machine.door}}} ${{CXX:-c++}}").split()

    def configure(self, root, cxx):
        """CMake keeps the programs that it first found, and the release that nvcc then was."""
        cache = self.folder / "CMakeCache.txt"
        if not cache.exists():
            release = self.ask(f"{root}/bin/nvcc --version").split("release ")[1][:4]
            record = f'set(CMAKE_CUDA_COMPILER_VERSION "{release}.0")\n'
            write(self.folder / "CMakeFiles/3.25/CMakeCUDACompiler.cmake", record)
            write(cache, f"{root} {cxx}")
        return cache.read_text().split()

    def is_stale(self, output, command, root):
        """As ninja judges, by the command and a header too; make goes by the source alone."""
        path, last = self.folder / output, self.folder / f"{output}.command"
        if not path.exists() or path.stat().st_mtime < SOURCE_TIME:
            return True
        if self.kind in ("make", "cmake"):
            return False
        header = f"{root}/include/cuda_runtime_api.h"
        changed = not os.path.exists(header) or os.stat(header).st_mtime >= path.stat().st_mtime
        return changed or last.read_text() != command

    def steps(self):
        """Yields between its steps, and sets `releases` when the binary is whole."""
        root, cxx = self.start()
        yield
        if self.kind == "setup":
            self.say(f"{root}/bin/nvcc --version")
        elif self.kind == "cmake":
            root, cxx = self.configure(root, cxx)
        yield
        objects = {"setup": "build/temp.x/", "cmake": "CMakeFiles/x.dir/"}.get(self.kind, "./")
        (self.folder / objects).mkdir(parents=True, exist_ok=True)
        has_ninja = self.kind in ("setup", "jit")
        flags = f"-I{self.venv / SITE}/torch/include" if has_ninja else ""
        # By PATH alone CMake names no folder of the shim's, so there every step is nvcc's.
        only_nvcc = self.kind == "cmake" and root == str(self.world.machine.door)
        flags += "" if only_nvcc else f" -I{root}/include"
        nvcc, sources = f"{root}/bin/nvcc", ["a.cu", "b.cu", "c.cu" if only_nvcc else "c.cpp"]
        commands = {
            f"{objects}{source}.o": f"{nvcc if source.endswith('.cu') else cxx} {flags} -c {source}"
            for source in self.rng.sample(sources, len(sources))
        }
        linker = nvcc if only_nvcc else f"{cxx} -L{root}/lib64"
        link = f"{linker} {' '.join(commands)} -o binary"
        if has_ninja:
            rules = "\nrule cuda_compile\n" + ("rule link\n" if self.kind == "jit" else "")
            write(self.folder / "build.ninja", f"{rules}flags = {flags}\n")
            self.say(f"ninja {self.world.loop}")
        for output in [o for o, command in commands.items() if self.is_stale(o, command, root)]:
            yield
            (self.folder / output).unlink(missing_ok=True)
            self.say(f"{commands[output]} -o {output}.new")
            (self.folder / f"{output}.new").rename(self.folder / output)
            write(self.folder / f"{output}.command", commands[output])
        if self.kind == "setup":
            self.say("exit 0")
        yield
        self.say(link)
        self.releases = set((self.folder / "binary").read_text().split())
        (self.folder / self.rng.choice(list(commands))).unlink()  # a source is edited

    def end(self):
        if self.process:
            self.process.communicate()
