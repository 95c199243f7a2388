"""`check` on small real shared objects. A verdict on loading is compared with a real load."""

import os
import shutil
import zipfile

import pytest
from extensions import (
    CHECK_FAIL,
    SUFFIX,
    extension_file,
    fatbin,
    install_extension,
    install_torch,
    loads,
    record,
    shared_object,
)
from machine import SITE, write

pytestmark = pytest.mark.native
PREBUILT = "cp3-cp3-manylinux_2_28_x86_64"


@pytest.fixture
def venv(machine):
    venv = machine.venv(activate=True)
    install_torch(venv)
    return venv


def verdict(machine, *words, **env):
    """The one extension of the report; its `id` is that of its problem."""
    report = machine.json("check", *words, status=None, **env)
    (extension,) = report["extensions"]
    assert report["ok"] == (extension["problem"] is None) and extension["not_checked"] is None
    return extension | (extension["problem"] or {"id": None})


def runtime(venv):
    return next((venv / SITE).glob("nvidia/runtime/lib/*"))


def elsewhere(venv, name, defines=(), **how):
    return shared_object(venv.parent / "elsewhere" / name, defines, **how)


def versioned(path, version):
    script = write(path.with_suffix(".map"), f"{version} {{ global: *; }};")
    return shared_object(path, ["newer"], flags=[f"-Wl,--version-script={script}"])


def as_built(venv):
    return install_extension(venv, uses=["cudaFree", "PyList_New"], links=[runtime(venv)])


def torch_upgraded(venv):
    file = install_extension(venv)
    install_torch(venv, "2.8.0")
    return file


def torch_with_another_abi(venv):
    file = install_extension(venv, uses=[CHECK_FAIL["new"]])
    install_torch(venv, abi="old")
    return file


def torch_for_another_cuda(venv):
    file = install_extension(venv, links=[elsewhere(venv, "libcudart.so.8")])
    # The runtime that an earlier PyTorch left behind is no help, since nothing loads it.
    left = shared_object(venv / SITE / "nvidia/old/lib/libcudart.so.8")
    record(venv / SITE, "nvidia_old", "8", [left])
    return file


def torch_for_the_cpu(venv):
    file = install_extension(venv, links=[venv / SITE / "torch/lib/libc10_cuda.so"])
    install_torch(venv, cuda=None)
    return file


def run_path_to_the_torch_of_the_build(venv):
    other = shutil.copytree(venv / SITE / "torch/lib", venv.parent / "other")
    file = install_extension(venv, flags=[f"-Wl,--disable-new-dtags,-rpath,{other}"])
    install_torch(venv, "2.8.0")
    return file


def symbol_that_another_extension_has(venv):
    other = shared_object(venv / SITE / "other/libother.so", ["launch"])
    record(venv / SITE, "other", "1", [other])
    return install_extension(venv, uses=["launch"])


def library_gone(venv):
    return install_extension(venv, uses=["f"], links=[elsewhere(venv, "libgone.so.1", ["f"])])


def library_of_a_library_gone(venv):
    helper = shared_object(venv / SITE / "ext/libhelp.so", links=[elsewhere(venv, "libgone.so")])
    return install_extension(venv, links=[helper], flags=["-Wl,-rpath,$ORIGIN"])


def needing(library, version):
    def make(venv):
        newer = versioned(venv.parent / "elsewhere" / library, version)
        return install_extension(venv, uses=["newer"], links=[newer])

    make.__name__ = version
    return make


def symbol_of_another_python(venv):
    return install_extension(venv, uses=["_PyGone"])


def own_function_that_takes_a_tensor(venv):
    return install_extension(venv, uses=["_Z6launchN2at6TensorE"])


def same_file_under_two_names(venv):
    first = extension_file(venv, "ext/a1/_C.so", uses=["gone"])
    second = venv / SITE / "ext/a2/_C.so"
    second.parent.mkdir()
    os.link(first, second)
    record(venv / SITE, "ext", "1.0", [first, second])
    return second


@pytest.mark.parametrize(
    ("make", "problem"),
    [
        (as_built, None),
        (torch_upgraded, "other-pytorch"),
        (torch_with_another_abi, "cxx-abi"),
        (torch_for_another_cuda, "other-cuda"),
        (torch_for_the_cpu, "other-pytorch"),
        (run_path_to_the_torch_of_the_build, "other-pytorch"),
        (symbol_that_another_extension_has, "undefined-symbol"),
        (own_function_that_takes_a_tensor, "undefined-symbol"),
        (same_file_under_two_names, "undefined-symbol"),
        (library_gone, "missing-library"),
        (library_of_a_library_gone, "missing-library"),
        (needing("libstdc++.so.6", "GLIBCXX_3.4.99"), "old-libstdc++"),
        (needing("libc.so.6", "GLIBC_2.99"), "old-glibc"),
        (symbol_of_another_python, "other-python"),
    ],
)
def test_it_agrees_with_a_real_load(machine, venv, make, problem):
    assert loads(machine, venv, make(venv)) == (problem is None)
    found = verdict(machine)
    assert found["id"] == problem and found.get("fix") == (problem and "nvcc-shim rebuild ext")


@pytest.mark.parametrize(
    ("call", "is_loaded"),
    [
        ("", False),
        ('_preload_cuda_deps("cuda_nvrtc", "libnvrtc.so.*[0-9]")', True),
        ("_preload_cuda_deps(required=False)", True),
    ],
)
def test_a_library_that_pytorch_loads_by_name_is_not_missing(machine, venv, call, is_loaded):
    library = shared_object(venv / SITE / "nvidia/cuda_nvrtc/lib/libnvrtc.so.12", ["compile"])
    with open(venv / SITE / "torch/__init__.py", "a") as source:
        source.write('listed = ["libnvrtc.so.*[0-9]"]\n')
        source.write(f"def _preload_cuda_deps(*a, **k): ctypes.CDLL('{library}')\n{call}\n")
    file = install_extension(venv, uses=["compile"], links=[library])
    assert loads(machine, venv, file) == is_loaded == (verdict(machine)["id"] is None)


def test_the_table_and_the_status(machine, venv):
    pinned = {"version": "0.3", "requires": ["torch (==2.7.1)"], "tag": PREBUILT}
    install_extension(venv, "old_one", pinned, gpu=fatbin("90 80 90+PTX"), links=[runtime(venv)])
    install_torch(venv, "2.8.0")
    install_extension(venv, "fresh")
    lines = machine.shim("check", status=1).stdout.splitlines()
    assert lines[2:5] == [
        "package  version  PyTorch  CUDA  GPUs         verdict",
        "fresh    1.0      -        -     -            ok",
        "old-one  0.3      2.7.1    12    8.0 9.0+PTX  other-pytorch",
    ]
    assert lines[6].endswith("it was built for PyTorch 2.7.1, and this is 2.8.0")
    assert lines[-1].endswith(" install old-one torch==2.8.0")
    assert "old-one" not in machine.shim("check", "Fresh").stdout
    assert "did you mean 'old-one'" in machine.shim("check", "old-on", status=1).stdout
    assert "torch holds no compiled" in machine.shim("check", "torch").stdout


def test_no_code_of_the_extension_or_of_the_environment_runs(machine, venv):
    mark = machine.root / "ran"
    code = f"""int creat(const char *, int);
        __attribute__((constructor)) static void start(void) {{ creat("{mark}", 0600); }}
        static void *choose(void) {{ start(); return start; }}
        void chosen(void) __attribute__((ifunc("choose"))); void (*pointer)(void) = chosen;"""
    file = install_extension(venv, code=code, flags=["-fno-plt"])
    write(venv / SITE / "start.pth", f"import os; os.mkdir('{mark}')\n")
    assert verdict(machine)["id"] is None
    assert verdict(machine, wheel_of(machine, venv))["id"] is None and not mark.exists()
    (venv / SITE / "start.pth").unlink()
    assert loads(machine, venv, file) and mark.exists()


def test_a_python_that_is_a_script_is_not_run(machine, venv):
    install_extension(venv)
    (venv / "bin/python").unlink()
    write(venv / "bin/python", f"#!/bin/sh\ntouch {machine.root}/ran\n", executable=True)
    assert "not checked" in machine.shim("check").stdout and not (machine.root / "ran").exists()


def test_the_fix_for_a_library_that_is_here_works_when_pasted(machine, venv):
    file = install_extension(venv, links=[shared_object(venv / "lib/libhere.so.3")])
    assert not loads(machine, venv, file)
    load = f"python -c 'import torch, ctypes; ctypes.CDLL(\"{file}\")'"
    machine.sh(f"{verdict(machine)['fix']} && nvcc-shim check && {load}")


def test_conda_is_asked_for_a_newer_libstdcxx(machine, venv):
    (venv / "conda-meta").mkdir()
    versioned(venv / "lib/libstdc++.so.6", "GLIBCXX_3.4.1")
    needing("libstdc++.so.6", "GLIBCXX_3.4.99")(venv)
    assert verdict(machine)["fix"] == "nvcc-shim rebuild ext"
    newer = venv.parent / "elsewhere/libstdc++.so.6"
    install_extension(venv, uses=["newer"], links=[newer], flags=[f"-Wl,-rpath,{venv}/lib"])
    assert verdict(machine)["fix"] == f"conda install -p {venv} -c conda-forge libstdcxx"


def optional_back_end(venv):
    return [extension_file(venv, "ext/libsound.so", links=[elsewhere(venv, "libsox.so")])]


def one_for_each_cuda(venv):
    unused = extension_file(venv, "ext/libops8.so", links=[elsewhere(venv, "libcudart.so.8")])
    return [unused, extension_file(venv, "ext/libops12.so", links=[runtime(venv)])]


def left_by_another_python(venv):
    return [extension_file(venv, "ext/_gone" + SUFFIX.replace("-3", "-2"), uses=["_PyGone"])]


def in_need_of_the_driver(venv):
    driver = elsewhere(venv, "libnvidia-absent.so.1", ["cuInit"])
    return [extension_file(venv, "ext/libdriver.so", uses=["cuInit"], links=[driver])]


def loaded_first_by_the_package(venv):
    first = shared_object(venv / SITE / "ext/lib/libfirst.so", ["f"])
    offered = shared_object(venv / SITE / "ext/lib/liboffered.so", ["g"])
    return [first, offered, extension_file(venv, "ext/_D.so", uses=["f", "g"], links=[first])]


def loaded_first_by_a_requirement(venv):
    library = shared_object(venv / SITE / "base/libcublas.so.99", ["f"])
    record(venv / SITE, "Base_Library", "1", [library])
    return [extension_file(venv, "ext/_D.so", uses=["f"], links=[library])]


def text_under_the_name_of_a_library(venv):
    return [write(venv / SITE / "ext/libscript.so", "INPUT(libscript.so.1)")]


@pytest.mark.parametrize(
    ("make", "note"),
    [
        (optional_back_end, "for lack of libsox.so"),
        (in_need_of_the_driver, "driver"),
        (one_for_each_cuda, None),
        (left_by_another_python, None),
        (loaded_first_by_the_package, None),
        (loaded_first_by_a_requirement, None),
        (text_under_the_name_of_a_library, None),
    ],
)
def test_no_false_alarm(machine, venv, make, note):
    files = [extension_file(venv, f"ext/_C{SUFFIX}"), *make(venv)]
    record(venv / SITE, "ext", "1.0", files, ["base.library>=1"])
    found = verdict(machine)
    assert found["id"] is None and len(found["notes"]) == bool(note)
    assert not note or note in found["notes"][0]


def test_packages_that_do_not_link_pytorch_are_left_alone(machine, venv):
    bridge = shared_object(venv / SITE / f"plain/bridge{SUFFIX}", uses=["aoti_torch_get_dim"])
    record(venv / SITE, "plain", "1", [bridge, write(venv / SITE / "plain/_empty.so", "")])
    assert "No PyTorch extension" in machine.shim("check").stdout


def test_files_that_are_named_for_a_release_of_pytorch_count_only_for_that(machine, venv):
    files = [extension_file(venv, f"ext/libaddon_torch{release}.so") for release in (27, 28)]
    record(venv / SITE, "ext", "1.0", files)
    install_torch(venv, "2.8.0")
    assert verdict(machine)["id"] == "other-pytorch"
    install_torch(venv, "2.14.0")
    assert "not checked, since all its files are named" in machine.shim("check").stdout


def test_without_pytorch(machine, venv):
    install_extension(venv, package={"requires": ["torch==2.7.1"]})
    shutil.rmtree(venv / SITE / "torch")
    (extension,) = machine.json("check", status=1)["extensions"]
    assert extension["problem"]["fix"].endswith("install torch==2.7.1")


def test_files_for_another_python_or_processor(machine, venv):
    file = extension_file(venv, "ext/_C.cpython-27-x86_64-linux-gnu.so")
    record(venv / SITE, "ext", "1.0", [file])
    assert verdict(machine)["message"].endswith("built for Python 2.7")
    record(venv / SITE, "ext", "1.0", [file], tag="cp27-abi3-linux_x86_64")
    assert verdict(machine)["id"] is None
    content = file.read_bytes()
    file.write_bytes(content[:18] + b"\x15\0" + content[20:])
    assert verdict(machine)["id"] == "other-platform"


@pytest.mark.parametrize(
    ("targets", "ptx", "gpu", "problem"),
    [
        ("80", (8, 5), "8.6", None),
        ("86", (8, 5), "8.0", "no-gpu-code"),
        ("80 86", (8, 5), "9.0", "no-gpu-code"),
        ("80+PTX", (8, 5), "9.0", None),
        ("80+PTX", (8, 7), "9.0", "ptx-too-new"),
        ("80+PTX 90", (8, 7), "9.0", None),
        ("90a 90a+PTX", (8, 5), "10.0", "no-gpu-code"),
        ("100f", (8, 8), "10.3", None),
    ],
)
def test_gpus(machine, venv, targets, ptx, gpu, problem):
    machine.gpus(gpu, driver="560.35", cuda="12.6")
    install_extension(venv, gpu=fatbin(targets, ptx) + bytes(8) + fatbin("50"))
    assert verdict(machine)["id"] == problem


def test_the_setting_names_the_gpus_of_a_machine_that_has_none(machine, venv):
    install_extension(venv, gpu=fatbin("80"))
    assert verdict(machine)["id"] is None
    assert "the 9.0 GPU" in verdict(machine, NVCC_SHIM_GPUS="8.6 9.0")["message"]
    machine.gpus("7.5")
    assert "the 7.5 GPU" in verdict(machine, NVCC_SHIM_GPUS="8.6")["message"]
    assert verdict(machine, NVCC_SHIM_GPUS="none")["id"] is None


def test_a_file_for_one_gpu_is_a_note_and_nvidias_own_code_does_not_count(machine, venv):
    files = [
        extension_file(venv, "ext/_C.so", gpu=fatbin("80 90")),
        extension_file(venv, "ext/_hopper.so", gpu=fatbin("90a")),
        shared_object(venv / SITE / "ext.libs/libnvjpeg.so.12", gpu=fatbin("50+PTX")),
    ]
    record(venv / SITE, "ext", "1.0", files)
    notes = verdict(machine, NVCC_SHIM_GPUS="8.0")["notes"]
    assert notes == ["the 8.0 GPU has no code in ext/_hopper.so"]
    assert verdict(machine, NVCC_SHIM_GPUS="12.0")["id"] == "no-gpu-code"


def test_a_runtime_of_its_own_that_is_newer_than_the_driver(machine, venv):
    machine.gpus("8.0", driver="560.35", cuda="12.6")
    own = shared_object(venv / SITE / "ext/libcudart-1f.so.13")
    install_extension(venv, gpu=fatbin("80"), links=[own], flags=["-Wl,-rpath,$ORIGIN"])
    assert verdict(machine)["id"] == "driver-too-old"


@pytest.mark.parametrize(
    ("name", "cuda", "problem"),
    [("torchvision", 11, "other-cuda"), ("torchvision", 12, None), ("ext", 11, None)],
)
def test_torchvision_refuses_another_cuda_although_it_links(machine, venv, name, cuda, problem):
    own = shared_object(venv / SITE / f"{name}/libcudart-1f.so.{cuda}")
    install_extension(venv, name, links=[own], flags=["-Wl,-rpath,$ORIGIN"])
    assert verdict(machine)["id"] == problem


def test_a_missing_cuda_half(machine, venv):
    install_extension(venv)
    assert verdict(machine, NVCC_SHIM_GPUS="8.0")["id"] is None
    install_extension(
        venv, code='const char *why(void) { return "Not compiled with GPU support"; }'
    )
    assert verdict(machine)["notes"] == ["it was built without its CUDA half"]
    assert verdict(machine, NVCC_SHIM_GPUS="8.0")["id"] == "no-cuda-half"


@pytest.mark.parametrize(
    "damage",
    [
        lambda data: b"",
        lambda data: data[:30],
        lambda data: data[: len(data) // 2],
        lambda data: data[:-1],
        lambda data: b"<html>" + data,
        lambda data: data[:64] + bytes(len(data) - 64),
        lambda data: data[:64] + bytes(500) + data[564:],
    ],
)
def test_a_damaged_file(machine, venv, damage):
    file = install_extension(venv, package={"requires": ["torch"], "tag": PREBUILT})
    file.write_bytes(damage(file.read_bytes()))
    found = verdict(machine)
    assert found["id"] == "damaged-file" and f"file: ext/{file.name}" in found["details"]
    assert found["fix"].endswith("--force-reinstall --no-deps --no-cache-dir ext==1.0")


@pytest.mark.parametrize("way", ["pth", "finder", "develop"])
def test_an_extension_that_lies_among_its_sources(machine, venv, way):
    source, site = machine.work / "project", venv / SITE
    extension_file(venv, source / f"pkg/ops/_C{SUFFIX}")
    extension_file(venv, source / f"pkg/build/_stale{SUFFIX}", uses=["gone"])
    pointer = write(site / "ext.pth", f"{source}\n" * (way != "finder"))
    finder = f"import sys\nMAPPING: dict[str, str] = {{'pkg': '{source}/pkg'}}\n"
    files = [write(site / "__editable___ext_finder.py", finder)] if way == "finder" else [pointer]
    if way == "develop":
        write(source / "ext.egg-info/PKG-INFO", "Name: ext\nVersion: 1.0\n")
        write(source / "ext.egg-info/top_level.txt", "pkg\n")
    else:
        url = {"url": source.as_uri(), "dir_info": {"editable": True}}
        record(site, "ext", "1.0", files, direct_url=url, **{"top_level.txt": "pkg\n"})
    assert verdict(machine)["id"] is None
    install_torch(venv, "2.8.0")
    assert verdict(machine)["id"] == "other-pytorch"


def test_odd_names_stay_text(machine):
    venv = machine.venv("a b;$ORIGIN'\x1b")
    install_torch(venv)
    file = extension_file(venv, 'ext/c, "d"/_C.so')
    record(venv / SITE, "ext", "1.0", [file])
    assert verdict(machine, "--python", venv)["id"] is None
    install_torch(venv, "2.8.0")
    assert verdict(machine, "--python", venv)["id"] == "other-pytorch"
    assert "\x1b" not in machine.shim("check", "--python", venv, status=1).text


def wheel_of(machine, venv):
    with zipfile.ZipFile(machine.work / "ext-1.0-any.whl", "w", zipfile.ZIP_DEFLATED) as wheel:
        for file in (venv / SITE).glob("ext*/*"):
            wheel.write(file, file.relative_to(venv / SITE))
    return machine.work / "ext-1.0-any.whl"


def test_a_wheel_says_what_it_needs(machine, venv):
    how = {"uses": [CHECK_FAIL["new"], "getrandom"], "links": [runtime(venv), "-lc"]}
    install_extension(venv, gpu=fatbin("86"), flags=["-Wl,-rpath,/home/me/cuda"], **how)
    wheel = wheel_of(machine, venv)
    said = machine.shim("check", wheel).stdout
    assert "C++ ABI    new" in said and "glibc      2.25" in said and "in /home/me/cuda" in said
    assert "libraries  libc10.so libcudart.so.12 libc.so.6" in said
    assert verdict(machine, wheel, NVCC_SHIM_GPUS="9.0")["id"] == "no-gpu-code"
    install_torch(venv, "2.8.0")
    assert verdict(machine, wheel)["id"] == "other-pytorch"
    (extension,) = machine.json("check", "--python", machine.venv("bare"), wheel)["extensions"]
    assert extension["targets"] == ["sm_86"] and "not installed" in extension["not_checked"]
    assert not list(machine.state.rglob("*.so"))


def test_a_wheel_that_names_the_state_directory_gets_a_note(machine, venv):
    for path, is_named in [("/usr/include", False), (machine.state, True)]:
        install_extension(venv, code=f'const char file[] = "{path}/cuda_fp16.h";')
        assert (
            "holds the path" in machine.shim("check", wheel_of(machine, venv)).stdout
        ) == is_named


@pytest.mark.parametrize(
    "damage",
    [lambda data: b"", lambda data: data[:-40], lambda data: data[:100] + bytes(40) + data[140:]],
)
def test_a_damaged_wheel(machine, venv, damage):
    install_extension(venv)
    wheel = wheel_of(machine, venv)
    wheel.write_bytes(damage(wheel.read_bytes()))
    (problem,) = machine.json("check", wheel, status=1)["problems"]
    assert problem["id"] == "damaged-wheel" and "Traceback" not in problem["message"]


def test_doctor_includes_it(machine, venv):
    machine.toolkit("12.6")
    torch_upgraded(venv)
    report = machine.json("doctor", status=None)
    (finding,) = [finding for finding in report["findings"] if finding["id"] == "other-pytorch"]
    assert finding["severity"] == "warning" and report["extensions"][0]["name"] == "ext"
    assert "1 installed, 1 of them broken" in machine.shim("doctor", status=None).stdout
