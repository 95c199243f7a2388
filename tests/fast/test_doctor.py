import json
import os
import shutil

import pytest
from machine import ARCH, SITE, failing_trial, fake_torch, gencodes, quote, script, write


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
        ("torch==2.0.*", "11.8", "37 50 70 80"),
        ("torch==2.7.*", "12.6", "50 60 70 80"),
        ("torch>=2.8,<2.11", "12.8", "75 80 120"),
        ("torch", "13.0", "75 80 120"),
    ]:
        fake_torch(machine.root / "wheels" / name, cuda, targets)
    write(venv / SITE / "pip/__main__.py", f"""\
import shutil, sys
name = sys.argv[-1]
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
        machine.toolkit("12.8")
        machine.compiler("g++-11", 11)
        machine.gpus(
            capability, cuda=driver.get("reads", "13.0"), driver=driver.get("driver", "580.1")
        )
        fake_torch(venv / SITE, cuda, targets)

    return fault


def only_ptx_for_an_old_driver(machine, venv):
    machine.gpus("8.6", driver="535.1", cuda="12.2")
    machine.env["TORCH_CUDA_ARCH_LIST"] = "7.0+PTX"


def untrusted(machine, venv):
    machine.rc("log = out.log")


def stray_link(machine, venv):
    (machine.bin / "nvcc").symlink_to(machine.door / "bin/nvcc")
    machine.lead_path(machine.bin)


def hook_without_its_program(machine, venv):
    machine.shim("enable")
    (venv / SITE / "nvcc_shim/bin").unlink()


def gpus_that_no_torch_serves_together(machine, venv):
    fake_torch(venv / SITE, "13.0", "75 80 120")
    machine.gpus("6.1", "12.0")


def no_torch(fault, **variables):
    def both(machine, venv):
        fault(machine, venv)
        shutil.rmtree(venv / SITE / "torch")
        machine.env.update(variables)

    return both


def gcc_that_only_torch_refuses(machine, venv):
    machine.compiler("c++", 14)
    machine.rc("add = -allow-unsupported-compiler")
    builder = venv / SITE / "torch/utils/cpp_extension.py"
    write(builder, builder.read_text() + "CUDA_GCC_VERSIONS = {\n '12.6': ((6, 0, 0), (14, 0)),\n}")


def bad_standing_flag(machine, venv):
    machine.env["FAKE_NVCC"] = 'case "$* ${NVCC_APPEND_FLAGS-}" in *-bad*) exit 1 ;; esac'
    machine.env["NVCC_APPEND_FLAGS"] = "-bad"


def broken_toolkit(machine, venv):
    machine.env["FAKE_NVCC"] = f"case $0 in {machine.toolkits}/*) exit 1 ;; esac"


SMALL_DOWNLOAD = "nvcc-shim run --fetch -- true"
ON_570 = {"driver": "570.86", "reads": "12.8"}
FAULTS = [
    (another_nvcc_first, "not-first-on-path", "warning", "export PATH="),
    (conda_ahead, "not-first-on-path", "warning", "nvcc-shim enable"),
    (stray_link, "stray-nvcc", "warning", "export PATH="),
    (hook_without_its_program, "hook", "warning", "nvcc-shim enable"),
    (variable("CUDA_HOME", "{cuda}/cuda-13.0"), "bypassing-variable", "warning", "nvcc-shim env"),
    (variable("CUDA_PATH", "{cuda}/cuda-12.6"), "bypassing-variable", "warning", "nvcc-shim env"),
    (variable("PYTORCH_NVCC", "{cuda}/cuda-13.0/bin/nvcc"), "bypassing-variable", "warning", "nvcc-shim env"),
    (torch_on_pythonpath, "several-torches", "warning", "unset PYTHONPATH"),
    (pip_of_another_python, "several-torches", "warning", "export PATH="),
    (cpu_torch, "cpu-torch", "error", "pip install"),
    (wrong_pin, "pin-against-torch", "error", "nvcc-shim pin"),
    (variable("NVCC_SHIM_CUDA", "13"), "pin-against-torch", "error", "unset NVCC_SHIM_CUDA"),
    (variable("NVCC_SHIM_DISABLE", "1"), "disabled", "error", "NVCC_SHIM_DISABLE=0"),
    (without("bin/nvcc"), "no-toolkit", "error", SMALL_DOWNLOAD),
    (without("include/cusparse.h"), "missing-parts", "error", SMALL_DOWNLOAD),
    (without("lib64/libcudart.so.12"), "missing-parts", "error", SMALL_DOWNLOAD),
    (mixed_headers, "mixed-toolkit", "warning", SMALL_DOWNLOAD),
    (mixed_ptxas, "mixed-toolkit", "warning", SMALL_DOWNLOAD),
    (too_new(14, 36), "host-compiler", "error", "fetch --compiler"),
    (too_new(13, 41), "glibc", "error", "fetch --compiler"),
    (gcc_that_only_torch_refuses, "host-compiler", "error", "export NVCC_SHIM_HOST_COMPILER="),
    (gpu("7.0", "13.0", "70 80"), "gpu-unserved-by-toolkit", "error", "torch==2.7"),
    (gpu("7.0", "13.0", "75 80"), "gpu-unserved-by-torch", "error", "torch==2.7"),
    (gpu("12.0"), "gpu-unserved-by-torch", "error", "--upgrade torch"),
    (gpu("12.0", **ON_570), "gpu-unserved-by-torch", "error", "'torch>=2.8,<2.11'"),
    (gpu("12.0", "13.0", "75 120", **ON_570), "driver-too-old", "error", "'torch>=2.8,<2.11'"),
    (gpu("6.1", "13.0", "50 75", **ON_570), "driver-too-old", "error", "torch==2.7"),
    (gpu("8.6", driver="470.82", reads="11.4"), "driver-too-old", "error", "torch==2.0"),
    (gpus_that_no_torch_serves_together, "gpu-unserved-by-torch", "error", "CUDA_VISIBLE_DEVICES"),
    (no_torch(gpu("8.6", driver="560.1", reads="12.6")), "driver-too-old", "error", "pin 12.6"),
    (no_torch(gpu("8.6", driver="560.1", reads="12.6"), NVCC_SHIM_CUDA="13"), "driver-too-old", "error", "CUDA=12.6"),
    (only_ptx_for_an_old_driver, "ptx-too-new", "error", "8.6"),
    (variable("TORCH_CUDA_ARCH_LIST", "12.2"), "arch-list", "error", "unset"),
    (variable("TORCH_CUDA_ARCH_LIST", "“8.0,8.6”"), "arch-list", "warning", "'8.0;8.6'"),
    (variable("TORCH_CUDA_ARCH_LIST", "9.0"), "arch-list", "error", "'9.0;8.6'"),
    (untrusted, "settings", "error", "nvcc-shim trust"),
    (variable("NVCC_SHIM_LAUNCHER", "absent"), "settings", "error", "NVCC_SHIM_LAUNCHER=none"),
    (bad_standing_flag, "test-compile", "error", "unset NVCC_APPEND_FLAGS"),
    (broken_toolkit, "test-compile", "error", "nvcc-shim fetch 12.6 && nvcc-shim pin /"),
]  # fmt: skip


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
    after = json.loads(after.stdout)
    assert after["findings"] == [] and after["ways"]["run"]["works"]


def test_no_fix_installs_a_pytorch_that_has_no_cuda_on_this_processor(machine, healthy):
    gpu("7.0", "13.0", "75 80")(machine, healthy)
    fixes = [finding["fix"] for finding in machine.json("doctor", status=1)["findings"]]
    assert fixes and any("torch==2.7" in fix for fix in fixes) == (ARCH != "aarch64")


def test_a_healthy_machine_gets_one_screen_and_no_warning(machine):
    machine.toolkit("11.8")
    machine.gpus("8.6", "8.6", driver="550.54", cuda="12.4")
    machine.venv(cuda="11.8", activate=True)
    machine.compiler("gcc", 11)
    machine.compiler("c++", 11)
    screen = machine.shim("doctor").stdout
    for fact in ("2.7.1 for CUDA 11.8", "550.54", "up to 12.4 (only an upper limit)", "2: NVIDIA Model 8.6",
                 "11.8 in", "gcc 11.2", "passed", "can succeed"):  # fmt: skip
        assert fact in screen
    assert "warning" not in screen and len(screen.splitlines()) < 24
    assert machine.calls()[-1].args[0].endswith("/test.cu") and not list(
        machine.state.rglob("test.cu")
    )
    assert "test.cu" not in machine.shim("log").stdout


def test_a_failed_test_compile_is_an_error(machine, healthy):
    report = machine.json("doctor", status=1, FAKE_NVCC="echo 'cicc: broken' >&2; exit 1")
    assert (
        report["test_compile"] == "failed" and "cicc: broken" in report["findings"][0]["details"][0]
    )


def working_ways(machine, *words, **how):
    ways = machine.json("doctor", *words, status=None, **how)["ways"]
    assert all(way["works"] == (way["why_not"] is None) for way in ways.values())
    return {name for name, way in ways.items() if way["works"]}


def test_each_way_of_building_is_judged_by_itself(machine, healthy):
    assert working_ways(machine) == {"run", "path"}
    root = machine.toolkits / "cuda-12.6"
    assert working_ways(machine, CUDA_HOME=root) == {"run"}
    (root / "lib64/libcudart.so").symlink_to("libcudart.so.12")
    assert working_ways(machine, CUDA_HOME=root) == {"run", "path"}
    for root in (machine.toolkits / "cuda-13.0", f":{machine.toolkits}/cuda-12.6"):
        assert working_ways(machine, CUDA_HOME=root) == {"run"}
    assert working_ways(machine, CUDA_VISIBLE_DEVICES="") == {"run"}
    assert working_ways(machine, TORCH_CUDA_ARCH_LIST="8.0,8.6") == {"run"}
    stray_link(machine, healthy)
    assert working_ways(machine) == {"run"}
    machine.shim("enable")
    assert working_ways(machine) == {"run", "hook"}
    assert working_ways(machine, NVCC_SHIM_CUDA="13") == set()
    assert "using" not in machine.shim("log").stdout


def test_with_the_shim_off_path_the_verdict_gives_the_way_to_build(machine, healthy):
    machine.env["PATH"] = machine.env["PATH"].replace(f"{machine.door}/bin:", "")
    screen = machine.shim("doctor").stdout
    assert "can succeed" in screen and "reach" not in screen.lower()
    assert f"\n  {machine.door}/bin/nvcc-shim run -- pip install" in screen


def test_the_fix_names_the_python_that_doctor_was_given(machine, healthy):
    without("bin/nvcc")(machine, healthy)
    del machine.env["VIRTUAL_ENV"]
    machine.env["PATH"] = machine.env["PATH"].replace(f"{healthy}/bin:", "")
    (finding,) = machine.json("doctor", "--python", healthy, status=1)["findings"]
    machine.sh(finding["fix"])
    assert machine.json("doctor", "--python", healthy)["toolkit"]["version"] == "12.6"


def test_it_never_downloads(machine, healthy, mirror):
    without("bin/nvcc")(machine, healthy)
    machine.shim("doctor", status=1, NVCC_SHIM_FETCH="auto")
    assert mirror.requests == []


def test_the_test_build_has_the_projects_settings_and_pytorchs_standard(machine, healthy):
    builder = healthy / SITE / "torch/utils/cpp_extension.py"
    write(builder, builder.read_text() + "flags = ['-std=c++20']\n")
    machine.rc("add = -DOURS")
    report = machine.json("doctor")
    assert {"-DOURS", "-std=c++20", *gencodes("86")} <= set(machine.calls()[-1].args)
    assert "this PyTorch has no headers, so the test build leaves them out" in report["notes"]
    assert machine.json("log", "--all") == [] and os.listdir(machine.work) == [".nvccrc"]
    fails = 'case "$*" in *-DOURS*) exit 1 ;; esac'
    (finding,) = machine.json("doctor", status=1, FAKE_NVCC=fails)["findings"]
    assert f"{machine.work}/.nvccrc:1" in finding["fix"]


def test_a_flag_that_lets_nvcc_take_the_compiler_contents_doctor(machine, healthy):
    too_new(14, 36)(machine, healthy)
    machine.compiler("c++", 14)
    machine.shim("doctor", status=1)
    machine.rc("add = -allow-unsupported-compiler")
    assert machine.json("doctor")["findings"] == []


def test_the_targets_are_judged_as_the_shim_would_send_them(machine, healthy):
    machine.env["TORCH_CUDA_ARCH_LIST"] = "9.0"
    assert machine.json("doctor", NVCC_SHIM_ARCH="native")["findings"] == []
    assert machine.json("doctor", NVCC_SHIM_GPUS="9.0")["findings"] == []


def test_the_driver_is_asked_afresh_and_may_be_past_the_table(machine, healthy):
    machine.shim("doctor")
    rows = write(machine.root / "rows", "GPU-0, Model, 580.65.06, 8.0\n")
    script(machine.bin / "nvidia-smi", f"[ $# = 0 ] || cat {rows}")
    assert machine.json("doctor")["gpus"][0]["arch"] == "8.0"
    write(rows, "GPU-0, Model, 990.1, 8.6\n")
    assert "Driver         990.1\n" in machine.shim("doctor").stdout


def test_a_driver_that_no_pytorch_suits_takes_root(machine, healthy):
    machine.gpus("9.0", driver="470.82", cuda="11.4")
    (finding,) = machine.json("doctor", status=1)["findings"]
    assert finding["fix"].startswith("install a newer NVIDIA driver, which takes root")


@pytest.mark.parametrize("cache", ["ccache", "/bin/sccache"])
def test_a_cache_in_front_is_no_cause_for_a_warning(machine, healthy, cache):
    (machine.bin / "nvcc").symlink_to(script(machine.root / "ccache", ""))
    machine.lead_path(machine.bin)
    assert machine.json("doctor", CMAKE_CUDA_COMPILER_LAUNCHER=cache)["findings"] == []


@pytest.mark.parametrize(
    ("answer", "result", "status"),
    [
        ("0 13000 9 no error", "passed", 0),
        ("0 13000 3 no error", "failed", 1),
        ("209 13000 3 no kernel image", "failed", 1),
        ("46 13000 3 device is busy", "not tried", 0),
        ("35 0 3 driver version is insufficient", "not tried", 0),
    ],
)
def test_only_a_kernel_that_the_gpu_rejects_is_an_error(machine, healthy, answer, result, status):
    program = script(machine.root / "program", f"echo kernel: {answer}")
    report = machine.json(
        "doctor", status=status, FAKE_NVCC=f'for o; do :; done; cp {program} "$o"'
    )
    assert report["test_kernel"] == result
    assert (result == "not tried") == ("was not run" in str(report["notes"]))
