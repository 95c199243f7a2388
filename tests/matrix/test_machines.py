"""
Broken machines, made of real parts. On each, doctor's verdict must equal the outcome of a real
build, and the printed fix must work when it is pasted into a shell.
"""

import json
import re
import shlex
import shutil

import pytest
from machine import script, write
from real_machine import NEW_TORCH, images, stored

CXX20_TORCH = "2.16.0"
BUILD = "python setup.py -q build_ext --inplace --force"
RUN = "nvcc-shim run -- "
IMPORT = "python -c 'import torch, shim_probe; print(*shim_probe.versions())'"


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
    assert "run" in ways_of(user.doctor())
    assert user.builds(RUN + BUILD, "13.0"), user.said


def test_a_pin_against_pytorch(real, user):
    user.activate()
    warned = user.types("nvcc-shim pin 13").stderr
    error = the_error(user.doctor())
    assert error["id"] == "pin-against-torch" and error["fix"] in warned
    assert not user.builds(RUN + BUILD, "13.0") and user.printed_fix() == error["fix"]
    user.pastes(error["fix"])
    assert user.builds(RUN + BUILD, "12.6"), user.said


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
