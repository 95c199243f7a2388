"""
Broken machines, made of real parts. On each, doctor's verdict must equal the outcome of a real
build, and the printed fix must work when it is pasted into a shell.
"""

import json
import re
import shlex
import shutil

import pytest
from machine import SITE, script, write
from real_machine import NEW_TORCH, OLD_TORCH, images, stored

CXX20_TORCH = "2.16.0"
BUILD = "python setup.py -q build_ext --inplace --force"
RUN = "nvcc-shim run -- "
IMPORT = "python -c 'import torch, shim_probe; print(*shim_probe.versions())'"
APEX_SAYS = (
    "Cuda extensions are being compiled with a version of Cuda that does not match the version "
    "used to compile Pytorch binaries. "
)


class User:
    """Works in the small extension's directory, in a shell that keeps what was pasted into it."""

    def __init__(self, real):
        self.real, self.pasted = real, []
        real.work = real.project()
        real.micromamba()

    def activate(self, torch=NEW_TORCH, toolkit="12.6"):
        self.venv = self.real.env["VIRTUAL_ENV"] = self.real.torch_venv(torch)
        self.real.next_on_path(self.venv / "bin")
        self.real.tool("ninja", f"torch-{torch}")
        if toolkit and toolkit != "13.0":
            self.real.install(toolkit)

    def types(self, command, status=0):
        result = self.real.sh("\n".join([*self.pasted, command]), status=status)
        write(self.real.root / "log", result.text)
        return result

    def pastes(self, fix):
        self.types(fix)
        if re.match(r"export |unset |eval ", fix):
            self.pasted.append(fix)

    def doctor(self, *words):
        command = shlex.join([str(self.real.door / "bin/nvcc-shim"), "doctor", "--json", *words])
        return json.loads(self.real.sh("\n".join([*self.pasted, command]), status=None).stdout)

    def fix_from_log(self, command):
        """What `doctor FILE` makes of the last output. It cannot know the command that made it."""
        first = self.doctor(str(self.real.root / "log"))["findings"][0]
        return first["fix"] + (f" && {command}" if "nvcc-shim env" in first["fix"] else "")

    def builds(self, command, release):
        """Whether it gives a module that imports, all of whose files saw that release."""
        shutil.rmtree(self.real.work / "build", ignore_errors=True)
        result = self.types(f"rm -f shim_probe*.so; {command} && {IMPORT}", status=None)
        self.said = result.text
        major, minor = release.split(".")
        wanted = [str(int(major) * 1000 + int(minor) * 10)] * 3
        return result.returncode == 0 and result.stdout.split()[-3:] == wanted

    def printed_fix(self):
        return re.search(r"fix: +(.*)", self.said).group(1)

    def images(self):
        (module,) = self.real.work.glob("shim_probe*.so")
        return images(module)


@pytest.fixture
def user(real):
    return User(real)


def the_error(report):
    (error,) = [finding for finding in report["findings"] if finding["severity"] == "error"]
    assert not report["ok"] and not any(way["works"] for way in report["ways"].values())
    return error


def ways_of(report):
    assert report["ok"] and report["test_compile"] == "passed", report["findings"]
    return {name for name, way in report["ways"].items() if way["works"]}


def compilers(real, prefix, flags="", alone=False):
    """Puts that gcc first on PATH, and with `alone` leaves no other."""
    if alone:
        real.only_fake_compilers()
        for name in ("rm", "uname", "which", "dirname"):
            (real.bin / name).symlink_to(shutil.which(name))
    for name, driver in [("gcc", "gcc"), ("cc", "gcc"), ("g++", "g++"), ("c++", "g++")]:
        script(real.bin / name, f'PATH=/usr/bin exec {prefix}{driver} {flags} "$@"')


def conda_gcc(major):
    return stored(f"gcc-{major}") / "bin/x86_64-conda-linux-gnu-"


def test_a_healthy_machine_with_a_new_driver_and_a_flag_that_holds_arch(real, user):
    user.activate()
    script(real.bin / "nvidia-smi", "exit 255")
    assert "no GPU was found" in user.types(f"NVCC_SHIM_ARCH=native {RUN} true").stderr
    real.gpus("8.6", driver="610.43.02", cuda="13.3")
    smi = real.bin / "nvidia-smi"
    write(smi, smi.read_text().replace("CUDA Version", "CUDA UMD Version"))
    real.env |= {"TORCH_CUDA_ARCH_LIST": "8.0+PTX", "PROBE_NVCC_FLAGS": "-I/home/me/research"}
    report = user.doctor()
    assert ways_of(report) == {"run", "path"} and report["findings"] == []
    assert report["driver_cuda"] == "13.3" and report["gpus"][0]["arch"] == "8.6"
    assert real.json("log", "--all")[-1]["subject"] == str(real.work)
    assert user.builds(BUILD, "12.6"), user.said
    assert user.images() == {"sm_80", "compute_80"}


def test_a_list_that_leaves_the_gpu_out_unless_arch_is_native(real, user):
    user.activate()
    real.gpus("7.0")
    real.env["TORCH_CUDA_ARCH_LIST"] = "8.6"
    assert the_error(user.doctor())["id"] == "arch-list"
    real.rc("arch = native")
    assert "run" in ways_of(user.doctor())
    assert user.builds(RUN + BUILD, "12.6") and "sm_70" in user.images(), user.said


def test_glibc_2_43_with_cuda_13_0(real, user):
    user.activate(CXX20_TORCH, "13.0")
    compilers(real, "/usr/bin/", f"-isysroot {stored('debian-glibc')}", alone=True)
    error = the_error(user.doctor())
    assert error["id"] == "glibc" and "2.43" in error["message"]
    assert not user.builds(RUN + BUILD, "13.0") and "rsqrt" in user.said
    assert user.printed_fix() == f"nvcc-shim run --fetch -- {BUILD}" and error["fix"] in user.said
    user.pastes(error["fix"])
    assert user.builds(RUN + BUILD, "13.0"), user.said


def test_gcc_9_first_on_path_when_pytorch_needs_cxx_20(real, user):
    user.activate(CXX20_TORCH, "13.0")
    compilers(real, conda_gcc(9))
    report = user.doctor()
    assert ways_of(report) == {"run"}
    assert real.run(report["host_compiler"], "-dumpversion").stdout == "12\n"
    assert not user.builds(BUILD, "13.0")
    assert user.builds(RUN + BUILD, "13.0"), user.said


def test_gcc_14_alone_and_an_older_libstdcxx_in_python(real, user):
    user.activate(toolkit="12.9")
    compilers(real, conda_gcc(14), alone=True)
    write(real.work / "streams.cpp", "#include <iostream>\n")
    real.env["PROBE_SOURCES"] = "module.cpp kernel.cu streams.cpp"
    error = the_error(user.doctor())
    assert not user.builds(RUN + BUILD, "12.9") and "GLIBCXX_3.4.32" in user.said
    assert user.printed_fix() == error["fix"]
    user.pastes(error["fix"])
    assert user.builds(RUN + BUILD, "12.9"), user.said


def test_a_toolkit_with_the_nvvm_of_a_later_release(real, user):
    user.activate(toolkit=None)
    mixed = real.toolkits / "mixed"
    (mixed / "bin").mkdir(parents=True)
    for tool in (stored("cuda-12.6") / "bin").iterdir():
        if tool.name.startswith("nvcc"):
            shutil.copy(tool, mixed / "bin")
        else:
            (mixed / "bin" / tool.name).symlink_to(tool)
    (mixed / "targets").symlink_to(stored("cuda-12.6") / "targets")
    (mixed / "nvvm").symlink_to(stored("cuda-12.9") / "nvvm")
    assert "cicc" in real.shim("list").stdout
    report = user.doctor()
    assert {finding["id"] for finding in report["findings"]} == {"no-toolkit", "mixed-toolkit"}
    assert not user.builds(RUN + BUILD, "12.6")
    assert user.printed_fix() == f"nvcc-shim run --fetch -- {BUILD}"
    # The test of a stand-in minor builds with what such a command fetches.
    assert the_error(report)["fix"] == "nvcc-shim run --fetch -- true"


def test_a_pin_against_pytorch(real, user):
    user.activate()
    warned = user.types("nvcc-shim pin 13").stderr
    error = the_error(user.doctor())
    assert error["id"] == "pin-against-torch" and error["fix"] in warned
    assert not user.builds(RUN + BUILD, "13.0") and user.printed_fix() == error["fix"]
    user.pastes(error["fix"])
    assert user.builds(RUN + BUILD, "12.6"), user.said


def test_the_shim_off_path_and_a_colon_in_cuda_home(real, user):
    user.activate()
    real.env |= {**real.without_shim(), "CUDA_HOME": f":{real.system}"}
    assert ways_of(user.doctor()) == {"run"}
    assert not user.builds(BUILD, "12.6")
    assert user.builds(user.fix_from_log(BUILD), "12.6"), user.said
    assert user.said.count("this overrides CUDA_HOME=") == 1


@pytest.mark.parametrize(
    ("parts", "error"), [("bin", "No such file or directory"), ("bin include", "find -lcudart")]
)
def test_a_cuda_home_that_lacks_the_runtime(real, user, parts, error):
    user.activate()
    # A system without /usr/local, where another toolkit could supply what is missing.
    for name in ("usr/include", "usr/lib", "lib", "lib64"):
        (real.root / "system" / name).parent.mkdir(parents=True, exist_ok=True)
        (real.root / "system" / name).symlink_to(f"/{name}")
    compilers(real, "/usr/bin/", f"--sysroot={real.root}/system")
    home = real.env["CUDA_HOME"] = real.root / "partial"
    script(home / "bin/nvcc", f'exec {stored("cuda-12.6")}/bin/nvcc "$@"')
    if "include" in parts:
        (home / "include").symlink_to(stored("cuda-12.6") / "targets/x86_64-linux/include")
    assert ways_of(user.doctor()) == {"run"}
    assert not user.builds(BUILD, "12.6") and error in user.said, user.said
    assert user.builds(user.fix_from_log(BUILD), "12.6"), user.said


def test_a_link_to_the_shim_in_another_bin(real, user):
    user.activate()
    (real.bin / "nvcc").symlink_to(real.door / "bin/nvcc")
    real.lead_path(real.bin)
    report = user.doctor()
    (finding,) = report["findings"]
    assert ways_of(report) == {"run"} and finding["id"] == "stray-nvcc"
    assert not user.builds(BUILD, "12.6")
    user.pastes(finding["fix"])
    assert user.builds(BUILD, "12.6"), user.said


def test_a_package_that_refuses_a_stand_in_minor(real, user):
    user.activate(toolkit="12.1")
    setup = real.work / "setup.py"
    write(setup, setup.read_text().replace('f"nvcc is', f'f"{APEX_SAYS}nvcc is'))
    real.env["PROBE_DEMANDS_EXACT"] = "1"
    assert not user.builds(RUN + BUILD, "12.1")
    assert user.builds(user.fix_from_log(BUILD), "12.6"), user.said


def test_an_isolated_build_that_brings_another_pytorch(real, user):
    user.activate(OLD_TORCH, "11.8")
    shutil.rmtree(real.work)
    real.work = real.home
    command = f"{RUN}pip install --no-deps {real.isolated_project()}"
    user.said = user.types(command, status=1).text
    assert f"brought PyTorch {NEW_TORCH}" in user.said and f"has {OLD_TORCH}" in user.said
    assert "--no-build-isolation" in user.printed_fix()
    user.pastes(user.printed_fix())
    assert real.built_with(user.venv) == "11.8"


def test_pypis_toolkit_has_no_driver_stub_and_no_curand(real, user):
    user.activate(CXX20_TORCH, None)
    (real.toolkits / "13.0").unlink()
    (real.toolkits / "pypi").symlink_to(stored("pypi-cuda-13") / SITE / "nvidia/cu13")
    real.env["PROBE_LIBRARIES"] = "cuda curand"
    assert not user.builds(RUN + BUILD, "13.0") and "cannot find -lcu" in user.said
    assert user.builds(user.printed_fix(), "13.0"), user.said


def test_cmakes_native_with_no_gpu(real, user):
    real.hello()
    real.rc("gpus = 8.6")
    lists = "cmake_minimum_required(VERSION 3.24)\nproject(p CUDA)\nadd_executable(hello hello.cu)"
    write(real.work / "CMakeLists.txt", lists)
    user.types(f"CUDAARCHS=native {RUN} cmake -B out && cmake --build out")
    assert "sm_86" in images(real.work / "out/hello")


def test_an_rtx_5090_on_driver_570_is_told_the_same_by_either_pytorch(real, user):
    """The remedy is 3 GB, and only a real GPU could show the outcome; so the words are checked."""
    real.install("12.6")
    real.gpus("12.0", driver="570.86.10", cuda="12.8")
    for torch, name in [(NEW_TORCH, "gpu-unserved-by-torch"), (CXX20_TORCH, "driver-too-old")]:
        error = the_error(user.doctor("--python", str(real.torch_venv(torch, torch))))
        assert error["id"] == name and error["fix"].endswith(" 'torch>=2.8,<2.11'")


def test_a_driver_too_old_for_its_gpus_pytorch_takes_root(real, user):
    """No test may install a driver, so the words are checked."""
    user.activate()
    real.gpus("9.0", driver="520.61.05", cuda="11.8")
    assert the_error(user.doctor())["fix"].startswith("install a newer NVIDIA driver")
