import json
import shutil
from pathlib import Path

import pytest
from machine import SITE, fake_torch, script, torch_include, write

IMPORT = "import torch.utils.cpp_extension as e, json, os; print(json.dumps(dict(os.environ, SEEN=e.CUDA_HOME)))"


def under_run(machine, *options, **how):
    entries = machine.shim("run", *options, "--", "env", "-0", **how).stdout.split("\0")[:-1]
    return dict(entry.split("=", 1) for entry in entries)


def under_hook(machine, venv, **how):
    return json.loads(machine.run(venv / "bin/python", "-c", IMPORT, "setup.py", **how).stdout)


def behind(view):
    return (Path(view) / ".nvcc").resolve().parent.parent


@pytest.fixture
def venv(machine):
    machine.toolkit("11.8")
    machine.env["CUDA_PATH"] = machine.toolkit("12.5", on_path=True)
    return machine.venv(cuda="11.8", activate=True)


def test_run_beats_every_stale_variable(machine, venv):
    stale = machine.env["CUDA_PATH"]
    env = under_run(machine, CUDA_ROOT=stale, PYTORCH_NVCC=f"ccache {stale}/bin/nvcc -g")
    view = env["CUDA_HOME"]
    assert behind(view) == machine.toolkits / "cuda-11.8"
    assert env["CUDA_PATH"] == env["CUDA_ROOT"] == view and env["CUDACXX"] == f"{view}/bin/nvcc"
    assert env["PYTORCH_NVCC"] == f"ccache {view}/bin/nvcc -g"
    assert under_run(machine, PYTORCH_NVCC="/usr/bin/env")["PYTORCH_NVCC"] == "/usr/bin/env"
    assert env["PATH"].startswith(f"{view}/bin:") and env["LIBRARY_PATH"] == f"{view}/lib64/stubs"
    assert "release 11.8" in machine.shim("run", "nvcc", "--version").stdout


def test_run_takes_the_pytorch_of_its_command_and_ends_like_it(machine, venv):
    other = machine.venv("other", cuda="12.5")
    code = "import os; print(os.environ['CUDA_HOME']); exit(5)"
    tool = write(other / "bin/tool", f"#!{other}/bin/python\n{code}", executable=True)
    assert "cuda-12.5" in machine.shim("run", "--", tool, status=5).stdout
    assert "cannot run" in machine.shim("run", "--", "no-such-program", status=127).stderr


def test_a_pin_against_the_view_is_refused_unless_run_chose_it(machine, venv):
    pinned = machine.rc("cuda = 12.5", machine.root / "pinned").parent
    compile_there = ["--", "sh", "-c", f"cd {pinned} && nvcc -c a.cu"]
    assert "the pin differs" in machine.shim("run", *compile_there, status=1).stderr
    machine.shim("run", "--cuda", "11.8", *compile_there)
    assert machine.calls()[-1].root.name == "cuda-11.8"


def test_a_view_of_a_system_toolkit_holds_only_cudas_entries(machine):
    debian = "lib/nvidia-cuda-toolkit/bin"
    usr = machine.toolkit(
        "11.8", machine.root / "usr", nvcc=f"{debian}/nvcc", cicc=f"{debian}/cicc"
    )
    for name in ("stdlib.h", "curses.h", "curl/curl.h", "thrust/sort.h"):
        write(usr / "include" / name, "")
    view = Path(under_run(machine, "--cuda", usr / debian / "nvcc")["CUDA_HOME"])
    names = {path.name for path in (view / "include").iterdir()}
    assert names == {
        "crt",
        "cublas_v2.h",
        "cuda_runtime_api.h",
        "cusolverDn.h",
        "cusparse.h",
        "thrust",
    }


def test_a_view_joins_the_hpc_sdks_math_libraries(machine):
    root = machine.toolkit("12.6", machine.root / "sdk/cuda/12.6", libraries=False)
    write(machine.root / "sdk/math_libs/12.6/include/cusparse.h", "")
    write(machine.root / "sdk/math_libs/12.6/lib64/libcublas.so.12", "")
    view = Path(under_run(machine, "--cuda", root)["CUDA_HOME"])
    assert (view / "include/cusparse.h").exists() and (view / "lib64/libcublas.so").exists()


@pytest.mark.parametrize(
    ("typed", "given"),
    [
        (None, "7.0;8.0;9.0+PTX"),
        ("8.0 8.6+PTX", "8.0 8.6+PTX"),
        ("Ampere", "Ampere"),
        ("“8.0;8.6”", "8.0;8.6"),
        ("8.0, 8.6+ptx,", "8.0;8.6+PTX"),
        ("sm_86", "8.6"),
    ],
)
def test_the_arch_list_is_supplied_or_repaired(machine, venv, typed, given):
    env = under_run(machine, TORCH_CUDA_ARCH_LIST=typed, CUDA_VISIBLE_DEVICES="")
    assert env["TORCH_CUDA_ARCH_LIST"] == given


def test_a_family_target_passes_where_pytorch_lists_it(machine, venv):
    builder = venv / SITE / "torch/utils/cpp_extension.py"
    builder.write_text(builder.read_text().replace("'9.0a'", "'9.0a', '12.0f'"))
    assert "warning" not in machine.shim("env", TORCH_CUDA_ARCH_LIST="12.0f").stderr


def test_a_cuda_version_in_the_arch_list_is_explained_and_a_gpu_needs_no_list(machine, venv):
    assert "looks like a CUDA version" in machine.shim("env", TORCH_CUDA_ARCH_LIST="12.2").stderr
    machine.gpus("8.6")
    assert "TORCH_CUDA_ARCH_LIST" not in under_run(machine)


@pytest.mark.parametrize("typed", ["12.2", "12.0", "8.0;?"])
def test_a_list_that_pytorch_cannot_read_does_not_stop_other_builds(machine, venv, typed):
    write(machine.work / "Makefile", 'all:\n\t@nvcc -c a.cu; echo "$$TORCH_CUDA_ARCH_LIST"\n')
    result = machine.shim("run", "--", "make", TORCH_CUDA_ARCH_LIST=typed)
    assert result.stdout == f"{typed}\n" and len(machine.calls()) == 1
    assert result.stderr.count("warning: TORCH_CUDA_ARCH_LIST holds") == 1


def test_the_hook_does_what_run_does_until_disabled(machine, venv):
    before = sorted((venv / SITE).rglob("*"))
    machine.shim("enable")
    machine.env["PYTHONDONTWRITEBYTECODE"] = 1
    hooked, expected = under_hook(machine, venv), under_run(machine)
    del expected["_NVCC_SHIM_RUN"], expected["PYTHONPATH"]
    assert hooked["SEEN"] == expected["CUDA_HOME"]
    assert {name: hooked[name] for name in expected} == expected
    machine.shim("disable")
    assert under_hook(machine, venv)["SEEN"] is None and sorted((venv / SITE).rglob("*")) == before


def test_the_hook_imports_and_changes_nothing_until_then(machine, venv):
    code = "import torch.utils, os, sys; print(sorted({*sys.modules} - {'nvcc_shim'}), dict(os.environ))"
    before = machine.run(venv / "bin/python", "-c", code).text
    machine.shim("enable", "--python", venv)
    assert machine.run(venv / "bin/python", "-c", code).text == before


@pytest.mark.parametrize("hip", [None, "6.2"])
def test_the_hook_leaves_cpu_and_rocm_alone(machine, venv, hip):
    fake_torch(venv / SITE, None, hip=hip)
    before = under_hook(machine, venv)
    machine.shim("enable")
    assert under_hook(machine, venv) == before


@pytest.mark.parametrize("damage", ["programs gone", "package gone", "bad settings"])
def test_the_hook_never_stops_python(machine, venv, damage):
    machine.shim("enable")
    if damage == "bad settings":
        machine.rc("nonsense")
    else:
        shutil.rmtree(machine.door if damage == "programs gone" else venv / SITE / "nvcc_shim")
    assert under_hook(machine, venv)["SEEN"] is None


def test_with_no_toolkit_the_hook_tells_a_build_and_not_an_application(machine, venv):
    shutil.rmtree(machine.toolkits / "cuda-11.8")
    machine.shim("enable")
    for name, is_told in [("setup.py", True), ("serve.py", False)]:
        result = machine.run(venv / "bin/python", write(machine.work / name, IMPORT))
        assert ("nvcc-shim fetch 11.8" in result.stderr) == is_told
    nvcc = Path(json.loads(result.stdout)["SEEN"]) / "bin/nvcc"
    assert "nvcc-shim fetch 11.8" in machine.run(nvcc, torch_include(venv), status=1).stderr


def test_the_launcher_gets_the_real_nvcc_with_every_flag_and_wraps_cxx(machine, venv):
    script(machine.bin / "ccache", 'echo "$@"')
    machine.env["NVCC_SHIM_LAUNCHER"] = "ccache"
    result = machine.nvcc("-c", "-arch=sm_30", NVCC_APPEND_FLAGS="-g")
    assert result.stdout == f"{machine.toolkits}/cuda-11.8/bin/nvcc -c -arch=sm_35 -g\n"
    assert "release" in machine.nvcc("--version").stdout
    result = machine.sh(
        'eval "$(nvcc-shim env)"; eval "$(nvcc-shim env)"; "$CXX" -c x',
        NVCC_SHIM_HOST_COMPILER="keep",
    )
    assert result.stdout == f"{shutil.which('c++', path=machine.env['PATH'])} -c x\n"
    assert "not installed" in machine.refusal(NVCC_SHIM_LAUNCHER="no-such-cache")


@pytest.mark.parametrize(("typed", "given"), [("8.6;9.0+PTX", "86;90"), (None, "70;80;90")])
def test_cmake_gets_pytorchs_list_also_where_there_is_no_pytorch(machine, typed, given):
    machine.toolkit("12.6")
    assert under_run(machine, TORCH_CUDA_ARCH_LIST=typed)["CUDAARCHS"] == given
