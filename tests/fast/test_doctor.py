import json
import shutil

import pytest
from machine import SITE, failing_trial, fake_torch, quote, script, write


@pytest.fixture
def healthy(machine, mirror):
    """PyTorch for 12.6, its toolkit, and a GPU. Its pip installs fake PyTorch builds."""
    machine.toolkit("12.6")
    machine.toolkit("13.0", on_path=True)
    machine.gpus("8.6")
    venv = machine.venv(cuda="12.6", activate=True)
    mirror.publish_fake(machine, "12.6")
    machine.env["NVCC_SHIM_MIRROR"] = mirror.url
    for name, cuda, targets in [
        ("2.0.", "11.8", "37 50 70 80"),
        ("2.7.", "12.6", "50 70 80"),
        ("torch", "13.0", "75 80 120"),
    ]:
        fake_torch(machine.root / "wheels" / name, cuda, targets)
    write(venv / SITE / "pip/__main__.py", f"""\
import shutil, sys
name = sys.argv[-1].removeprefix("torch==").removesuffix("*")
shutil.copytree({str(machine.root / "wheels")!r} + "/" + name, {str(venv / SITE)!r}, dirs_exist_ok=True)
""")  # fmt: skip
    return venv


def another_nvcc_first(machine, venv):
    machine.lead_path(machine.toolkits / "cuda-13.0/bin")


def conda_ahead(machine, venv):
    machine.toolkit("13.0", venv)
    machine.env["CONDA_PREFIX"] = venv
    machine.lead_path(venv / "bin")


def variable(name, value):
    return lambda machine, venv: machine.env.update({name: value.format(cuda=machine.toolkits)})


def torch_on_pythonpath(machine, venv):
    machine.env["PYTHONPATH"] = fake_torch(machine.root / "extra", "13.0").parent


def pip_of_another_python(machine, venv):
    other = machine.venv("other", cuda="13.0")
    shutil.copy(other / "bin/pip", machine.bin)
    machine.lead_path(machine.bin)


def cpu_torch(machine, venv):
    fake_torch(venv / SITE, None)


def wrong_pin(machine, venv):
    machine.rc("cuda = 13.0")


def without(path):
    return lambda machine, venv: (machine.toolkits / "cuda-12.6" / path).unlink()


def mixed_headers(machine, venv):
    machine.toolkit("12.8", machine.toolkits / "cuda-12.6", headers="12.6")


def mixed_ptxas(machine, venv):
    script(machine.toolkits / "cuda-12.6/bin/ptxas", "echo 'release 12.1, V12.1.0'")


def too_new(gcc, glibc):
    def fault(machine, venv):
        machine.only_fake_compilers()
        machine.compiler("gcc", gcc, glibc=glibc)
        machine.env["FAKE_TRIAL"] = failing_trial("gcc", "/bits/mathcalls.h(79): error: cospi")
        machine.conda(
            machine.compiler(
                "x86_64-conda-linux-gnu-g++", 12, machine.root / "gcc/bin", glibc=28
            ).parent.parent
        )

    return fault


def gpu(capability, cuda="12.6", targets="50 70 80", **driver):
    def fault(machine, venv):
        machine.toolkit("11.8")
        machine.compiler("g++-11", 11)
        machine.gpus(
            capability, cuda=driver.get("reads", "13.0"), driver=driver.get("driver", "580.1")
        )
        fake_torch(venv / SITE, cuda, targets)

    return fault


def only_ptx_for_an_old_driver(machine, venv):
    machine.gpus("8.6", driver="535.1", cuda="12.2")
    machine.env["TORCH_CUDA_ARCH_LIST"] = "7.0+PTX"


def cache_links_first(machine, venv):
    (machine.bin / "nvcc").symlink_to(script(machine.root / "ccache", ""))
    machine.lead_path(machine.bin)


def untrusted(machine, venv):
    machine.rc("log = out.log")


FAULTS = [
    (another_nvcc_first, "not-first-on-path", "error", "export PATH="),
    (conda_ahead, "not-first-on-path", "error", "nvcc-shim enable"),
    (variable("CUDA_HOME", "{cuda}/cuda-13.0"), "bypassing-variable", "error", "nvcc-shim env"),
    (variable("CUDA_PATH", "{cuda}/cuda-12.6"), "bypassing-variable", "warning", "nvcc-shim env"),
    (
        variable("PYTORCH_NVCC", "{cuda}/cuda-13.0/bin/nvcc"),
        "bypassing-variable",
        "error",
        "nvcc-shim env",
    ),
    (torch_on_pythonpath, "several-torches", "warning", "unset PYTHONPATH"),
    (pip_of_another_python, "several-torches", "warning", "export PATH="),
    (cpu_torch, "cpu-torch", "error", "pip install"),
    (wrong_pin, "pin-against-torch", "error", "nvcc-shim pin"),
    (variable("NVCC_SHIM_CUDA", "13"), "pin-against-torch", "error", "unset NVCC_SHIM_CUDA"),
    (without("bin/nvcc"), "no-toolkit", "error", "nvcc-shim fetch 12.6"),
    (without("include/cusparse.h"), "missing-parts", "error", "nvcc-shim fetch 12.6"),
    (without("lib64/libcudart.so.12"), "missing-parts", "error", "nvcc-shim fetch 12.6"),
    (mixed_headers, "mixed-toolkit", "warning", "nvcc-shim fetch 12.6"),
    (mixed_ptxas, "mixed-toolkit", "warning", "nvcc-shim fetch 12.6"),
    (too_new(14, 36), "host-compiler", "error", "fetch --compiler"),
    (too_new(13, 41), "glibc", "error", "fetch --compiler"),
    (gpu("7.0", "13.0", "70 80"), "gpu-unserved-by-toolkit", "error", "torch==2.7"),
    (gpu("7.0", "13.0", "75 80"), "gpu-unserved-by-torch", "error", "torch==2.7"),
    (gpu("12.0"), "gpu-unserved-by-torch", "error", "--upgrade torch"),
    (gpu("8.6", driver="470.82", reads="11.4"), "driver-too-old", "error", "torch==2.0"),
    (only_ptx_for_an_old_driver, "ptx-too-new", "error", "8.6"),
    (variable("TORCH_CUDA_ARCH_LIST", "12.2"), "arch-list", "error", "unset"),
    (variable("TORCH_CUDA_ARCH_LIST", "“8.0,8.6”"), "arch-list", "error", "'8.0;8.6'"),
    (variable("TORCH_CUDA_ARCH_LIST", "9.0"), "arch-list", "error", "'9.0;8.6'"),
    (cache_links_first, "cache-in-front", "warning", "nvcc-shim env"),
    (
        variable("CMAKE_CUDA_COMPILER_LAUNCHER", "ccache"),
        "cache-in-front",
        "warning",
        "nvcc-shim env",
    ),
    (untrusted, "settings", "error", "nvcc-shim trust"),
]


@pytest.mark.parametrize(("fault", "name", "severity", "fix"), FAULTS, ids=[f[1] for f in FAULTS])
def test_a_fault_is_found_and_its_printed_fix_cures_it(
    machine, healthy, fault, name, severity, fix
):
    fault(machine, healthy)
    report = machine.json("doctor", status=None)
    (finding,) = [finding for finding in report["findings"] if finding["id"] == name]
    assert finding["severity"] == severity and fix in finding["fix"]
    assert (
        f"fix:     {finding['fix']}\n"
        in machine.shim("doctor", status=int(not report["ok"])).stdout
    )
    assert severity == "warning" or not report["ok"]
    after = machine.sh(
        f"set -e; {finding['fix']} >&2; {quote(machine.door)}/bin/nvcc-shim doctor --json"
    )
    assert json.loads(after.stdout)["findings"] == []


def test_a_healthy_machine_gets_one_screen_and_no_warning(machine):
    machine.toolkit("11.8")
    machine.gpus("8.6", "8.6", driver="550.54", cuda="12.4")
    machine.venv(cuda="11.8", activate=True)
    machine.compiler("gcc", 11)
    screen = machine.shim("doctor").stdout
    for fact in ("2.7.1 for CUDA 11.8", "550.54", "up to 12.4 (only an upper limit)", "2: NVIDIA Model 8.6",
                 "11.8 in", "gcc 11.2", "passed", "can succeed"):  # fmt: skip
        assert fact in screen
    assert "warning" not in screen and len(screen.splitlines()) < 24
    assert "test.cu" in machine.calls()[-1].args and not list(machine.state.rglob("test.cu"))
    assert "test.cu" not in machine.shim("log").stdout


def test_a_failed_test_compile_is_an_error(machine, healthy):
    report = machine.json("doctor", status=1, FAKE_NVCC="echo 'cicc: broken' >&2; exit 1")
    assert (
        report["test_compile"] == "failed" and "cicc: broken" in report["findings"][0]["details"][0]
    )
