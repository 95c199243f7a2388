"""A project: its build tool, the shape of its commands, its settings and its foreign files."""

import os
import time
from typing import NamedTuple

from machine import quote

from .world import INSTALLED, LONG_AGO, put, read

TOOLS = ("make", "ninja", "script", "cmake", "setuptools", "jit")
EXTENSION_TOOLS = ("setuptools", "jit")
ARCHS = ("80", "86", "90")
GENCODES = " ".join(f"-gencode=arch=compute_{arch},code=sm_{arch}" for arch in ARCHS)
ELF_HEADER = ("\x7fELF".ljust(16, "\0") + "\1").ljust(64, "\0")


class Settings(NamedTuple):
    """The lines of a .nvccrc. An empty value is a line that it lacks."""

    cuda: str = ""
    arch: str = ""
    add: str = ""
    cxx_add: str = ""

    def text(self):
        flags = {key: f"-Dsetting_{key}={getattr(self, key)}" for key in ("add", "cxx_add")}
        return "".join(
            f"{key} = {flags.get(key, value)}\n" for key, value in self._asdict().items() if value
        )


class Project:
    def __init__(self, world, name, rng):
        self.world, self.name, self.directory = world, name, f"{world.work}/{name}"
        self.environments = world.environments[name]
        self.environment = self.environments[0]
        self.settings = Settings()
        self.tool = rng.choice(TOOLS)
        self.is_extension = self.tool in EXTENSION_TOOLS
        self.is_by_hand = self.tool in ("make", "ninja", "script")
        self.ways = ("path", "run", "hook") if self.is_extension else ("path", "run")
        self.first_way = rng.choice(self.ways)
        # What compiles C++ and links. By PATH, CMake gives g++ a real toolkit, which no shim sees.
        hosts = ("nvcc", "CXX", "g++") if self.is_by_hand else ("CXX",)
        self.host = (
            "nvcc" if (self.tool, self.first_way) == ("cmake", "path") else rng.choice(hosts)
        )
        if (self.tool, self.host) == ("cmake", "CXX"):
            self.ways = ("run",)
        self.sources = ["a.cu", "c.cu" if self.host == "nvcc" else "c.cpp", "b.cu"][
            : rng.choice([2, 2, 3])
        ]
        rng.shuffle(self.sources)
        choices = [[], self.sources, ["a.cu"]] if self.is_by_hand else [[]]
        self.torch_sources = self.sources if self.is_extension else rng.choice(choices)
        self.suffix = rng.choice([".o", ".obj", ".cuo"]) if self.is_by_hand else ".o"
        self.ccache = "ccache " if rng.random() < 0.1 else ""
        # Most Makefiles give the toolkit's headers to g++ alone, since nvcc has its own.
        self.is_nvcc_bare = self.host == "nvcc" or (self.tool == "make" and rng.random() < 0.5)
        self.script_skips = (
            rng.choice(["newer", "newer", "existing", "none"]) if self.tool == "script" else ""
        )
        # Where the build tool runs, and from there the way to the objects.
        self.runs_in, self.prefix = {
            "cmake": (f"{self.directory}/build", "CMakeFiles/x.dir/"),
            "setuptools": (f"{self.directory}/build/temp.linux", ""),
            "jit": (f"{world.work}/torch_extensions/{name}", ""),
        }.get(self.tool, (self.directory, rng.choice(["", "", "obj/"])))
        self.binary = (
            f"{self.directory}/build/lib.linux/ext.cpython.so"
            if self.tool == "setuptools"
            else f"{self.runs_in}/binary"
        )
        self.objects = {source: f"{self.prefix}{source[0]}{self.suffix}" for source in self.sources}
        # PyTorch could not read this list, but the other tools never look at it.
        self.has_bad_list = not self.is_extension and rng.random() < 0.1
        self.vendor = None
        self.foreign = {}  # path: its text and time
        self.made = {}  # source: how its object was last compiled
        self.lost_toolkit = False  # that CMake was set up for
        self.announced = None  # the decision that a `pin` last found here
        for directory in {
            self.directory,
            f"{self.runs_in}/{self.prefix}",
            os.path.dirname(self.binary),
        }:
            os.makedirs(directory, exist_ok=True)
        for source in self.sources:
            self.edit(source, LONG_AGO)
        self.environment.install(rng.choice(INSTALLED), 0)
        self.write_build_file()

    def __str__(self):
        traits = [
            self.tool,
            self.script_skips and f"that skips {self.script_skips}",
            self.ccache and "behind ccache",
            self.has_bad_list and "with a bad TORCH_CUDA_ARCH_LIST",
        ]
        files = ", ".join(
            f"{source}{' with PyTorch' * (source in self.torch_sources)}" for source in self.sources
        )
        host = f"host {self.host}" + ", nvcc without -I" * self.is_nvcc_bare
        parts = [
            " ".join(filter(None, traits)),
            files,
            f"objects {self.prefix}*{self.suffix}",
            host,
        ]
        return "; ".join([*parts, f"PyTorch for {self.environment.cuda}"])

    def place(self, path, text, mtime):
        put(path, text, mtime)
        self.foreign[path] = (text, os.stat(path).st_mtime_ns)

    def changed_foreign_files(self):
        return [
            path
            for path, was in self.foreign.items()
            if not os.path.exists(path) or (read(path), os.stat(path).st_mtime_ns) != was
        ]

    def object_path(self, source):
        return f"{self.runs_in}/{self.objects[source]}"

    def remove_object(self, source):
        if os.path.exists(self.object_path(source)):
            os.unlink(self.object_path(source))

    def edit(self, source, mtime=None):
        headers = "cuda_runtime_api.h driver_types.h" + " torch.h" * (source in self.torch_sources)
        self.place(f"{self.directory}/{source}", f"// {headers}\n", mtime or time.time())
        if self.script_skips == "existing":
            self.remove_object(source)

    def add_vendor(self, has_source, mtime):
        """A prebuilt object, as near to the project's own as its user could put it."""
        # CMake's directory of objects is CMake's to delete.
        self.vendor = f"{'' if self.tool == 'cmake' else self.prefix}vendor{self.suffix}"
        if has_source:
            self.place(f"{self.directory}/vendor.c", "// not what it was built from\n", LONG_AGO)
        self.place(f"{self.runs_in}/{self.vendor}", f"{ELF_HEADER}vendor prebuilt\n", mtime)
        self.write_build_file()

    def save(self, **changes):
        self.settings = self.settings._replace(**changes)
        put(f"{self.directory}/.nvccrc", self.settings.text(), time.time())

    def read_pin(self):
        """After a command that may have written it."""
        lines = read(f"{self.directory}/.nvccrc").splitlines()
        pin = next((line.split()[-1] for line in lines if line.startswith("cuda")), "")
        self.settings = self.settings._replace(cuda="" if pin == "torch" else pin)

    def configured(self):
        """The release that CMake has stored, and whether it stored the nvcc on PATH."""
        found = self.tool == "cmake" and read(
            f"{self.runs_in}/CMakeFiles/3.25/CMakeCUDACompiler.cmake"
        )
        if not found:
            return "", False
        return found.split('"')[1][:4], f"{self.world.door}/bin" in read(
            f"{self.runs_in}/CMakeCache.txt"
        )

    def shell_setup(self, is_active=True):
        venv = quote(self.environment.path)
        variables = f"TORCH={quote(self.environment.torch)}"
        variables += f" VIRTUAL_ENV={venv} PATH={venv}/bin:$PATH" if is_active else ""
        variables += " TORCH_CUDA_ARCH_LIST=12.2" if self.has_bad_list else ""
        return f"cd {quote(self.directory)}; export {variables}"

    def commands(self, jobs):
        return {
            "make": [f"make -j{jobs}"],
            "ninja": [f"ninja -j{jobs}"],
            "script": ["sh build.sh"],
            "cmake": ["cmake -B build", "cmake --build build"],
            "setuptools": [f"python setup.py {quote(self.runs_in)}"],
            "jit": [f"python notebook.py {quote(self.runs_in)}"],
        }[self.tool]

    def rules(self, nvcc, cxx, root, torch):
        """The output, inputs and command of each step, given the tool's words for these four."""
        cxx = "g++" if self.host == "g++" else cxx
        rules = []
        for source, output in self.objects.items():
            is_cuda = source.endswith(".cu")
            flags = f"{nvcc} {GENCODES}" if is_cuda else cxx
            flags += "" if is_cuda and self.is_nvcc_bare else f" -I{root}/include"
            flags += f" -I{torch}/include" * (source in self.torch_sources)
            if self.is_extension:
                flags += " -DTORCH_EXTENSION_NAME=ext "
                flags += (
                    "--generate-dependencies-with-compile --dependency-output"
                    if is_cuda
                    else "-MMD -MF"
                )
                flags += f" {output}.d"
            path = source if self.is_by_hand else f"{self.directory}/{source}"
            rules.append(
                (output, path, f"step {output} {self.ccache}{flags} -c {path} -o {output}")
            )
        inputs = " ".join([*self.objects.values(), *filter(None, [self.vendor])])
        linker = nvcc if self.host == "nvcc" else f"{cxx} -L{root}/lib64"
        link = ("binary", inputs, f"step binary {linker} {inputs} -o binary")
        return rules if self.tool == "setuptools" else [*rules, link]

    def makefile(self, head, nvcc, root):
        rules = self.rules(nvcc, "$(CXX)", root, "$(TORCH)")[::-1]
        if self.vendor and os.path.exists(source := f"{self.directory}/vendor.c"):
            rules.append((self.vendor, source, f"gcc -c {source} -o {self.vendor}"))
        rules.append(("clean", "", f"rm -f binary {' '.join(self.objects.values())}"))
        recipes = "".join(f"{output}: {inputs}\n\t{command}\n" for output, inputs, command in rules)
        return f"MAKEFLAGS += -r\n{head}\n{recipes}"

    def ninja_file(self, *words):
        text = ""
        for index, (output, inputs, command) in enumerate(self.rules(*words)):
            rule = f"step{index}"
            if self.is_extension:
                rule = {"a.o": "cuda_compile", "binary": "link"}.get(output, rule)
            text += f"\nrule {rule}\n  command = {command}\n"
            if self.is_extension and output != "binary":
                text += "  depfile = $out.d\n  deps = gcc\n"
            text += f"build {output}: {rule} {inputs}\n"
        return text

    def script(self):
        test = {"newer": "[ {0} -nt {1} ] || ", "existing": "[ -e {0} ] || ", "none": ""}
        *compiles, link = self.rules(
            "nvcc", "${CXX:-c++}", f"${{CUDA_HOME:-{self.world.door}}}", "$TORCH"
        )
        lines = [test[self.script_skips].format(*rule) + rule[2] for rule in compiles]
        return "\n".join(["set -e", *lines, link[2], ""])

    def write_build_file(self):
        door = self.world.door
        if self.tool == "make":
            found = "$(patsubst %/bin/nvcc,%,$(shell command -v nvcc 2>/dev/null))"
            root = found if self.is_nvcc_bare and self.host != "nvcc" else door
            name, text = "Makefile", self.makefile(f"CUDA_HOME ?= {root}", "nvcc", "$(CUDA_HOME)")
        elif self.tool == "cmake":
            name, text = (
                "CMakeLists.txt",
                self.makefile("include CMakeFiles/found.make", "$(NVCC)", "$(ROOT)"),
            )
        elif self.tool == "ninja":
            name, text = (
                "build.ninja",
                self.ninja_file("nvcc", "$${CXX:-c++}", f"$${{CUDA_HOME:-{door}}}", "$$TORCH"),
            )
        elif self.tool == "script":
            name, text = "build.sh", self.script()
        else:
            name = "setup.py" if self.tool == "setuptools" else "notebook.py"
            text = self.ninja_file("$nvcc", "$cxx", "$root", "$torch")
        self.place(f"{self.directory}/{name}", text, LONG_AGO)
