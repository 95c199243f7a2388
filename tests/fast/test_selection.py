import shutil

import pytest
from machine import ARCH, SITE, fake_torch, quote, script, torch_include, write

ASK = "import subprocess, sys; sys.exit(subprocess.call(['nvcc', '--version']))"


def probed_by(machine, venv, **how):
    return machine.run(venv / "bin/python", "-c", ASK, **how)


def test_pytorch_beats_the_nvcc_on_path(machine):
    machine.toolkit("12.1", on_path=True)
    right = machine.toolkit("11.7")
    venv = machine.venv(cuda="11.7")
    assert "release 11.7" in probed_by(machine, venv).stdout
    assert machine.compile(torch_include(venv)).root == right


@pytest.mark.parametrize(
    ("wanted", "installed", "chosen"),
    [
        ("12.1", "12.1 12.6", "12.1"),
        ("12.4", "12.1 12.6 12.8 13.0", "12.6"),
        ("12.8", "12.1 12.6 13.0", "12.6"),
    ],
)
def test_exact_then_nearest_newer_then_nearest_older(machine, wanted, installed, chosen):
    roots = {version: machine.toolkit(version) for version in installed.split()}
    call = machine.compile(torch_include(machine.venv(cuda=wanted)))
    assert call.root == roots[chosen]
    assert ("stands in" in call.stderr) == (wanted != chosen)


def test_match_exact_takes_no_other_minor(machine):
    machine.toolkit("12.6")
    message = machine.refusal(torch_include(machine.venv(cuda="12.4")), NVCC_SHIM_MATCH="exact")
    assert "match = exact" in message and "nvcc-shim fetch 12.4" in message


def test_another_major_never_stands_in(machine):
    roots = [machine.toolkit("12.1", on_path=True), machine.toolkit("12.6")]
    venv = machine.venv(cuda="11.8")
    for message in (
        machine.refusal(torch_include(venv)),
        probed_by(machine, venv, status=1).stderr,
    ):
        assert "needs CUDA 11.8, but only 12.1, 12.6 are installed" in message
        assert all(str(root) in message for root in roots) and "nvcc-shim fetch 11.8" in message


def test_pips_isolated_environment_beats_the_active_one(machine):
    machine.toolkit("11.8")
    machine.toolkit("12.1")
    venv = machine.venv(cuda="11.8", activate=True)
    overlay = machine.root / "tmp/pip-build-env-x1/overlay"
    fake_torch(overlay / SITE, "12.1")
    machine.lead_path(overlay / "bin")
    assert "release 12.1" in probed_by(machine, venv).stdout


@pytest.mark.parametrize("another_is_active", [False, True])
def test_the_venv_that_builds_needs_no_activation(machine, another_is_active):
    machine.toolkit("11.8")
    machine.toolkit("12.1")
    machine.venv("other", cuda="11.8", activate=another_is_active)
    venv = machine.venv(cuda="12.1")
    tool = write(venv / "bin/tool", f"#!{venv}/bin/python\n{ASK}", executable=True)
    assert "release 12.1" in machine.run(tool).stdout
    assert "release 12.1" in machine.sh(f'cd ..; venv/bin/python -c "{ASK}"').stdout


def test_an_nvcc_without_headers_loses_to_a_whole_toolkit(machine):
    shutil.rmtree(machine.toolkit("12.1", machine.toolkits / "a", on_path=True) / "include")
    machine.toolkit("12.1", machine.toolkits / "b", libraries=False)
    whole = machine.toolkit("12.1", machine.toolkits / "c")
    assert machine.compile(torch_include(machine.venv(cuda="12.1"))).root == whole
    assert "no headers" in machine.shim("list").stdout


def test_a_mixed_toolkit_is_skipped_and_list_says_why(machine):
    machine.toolkit("13.3", headers="13.0")
    assert "mixed" in machine.refusal(torch_include(machine.venv(cuda="13.0")))
    assert "nvcc is 13.3 but the headers are 13.0" in machine.shim("list").stdout


def test_a_linked_nvcc_runs_by_its_real_path(machine):
    root = machine.toolkit("12.6", machine.root / "elsewhere")
    (machine.bin / "nvcc").symlink_to(root / "bin/nvcc")
    assert machine.compile().nvcc == root / "bin/nvcc"


def test_a_wrapper_on_path_still_runs_and_its_toolkit_is_known(machine):
    root = machine.toolkit("12.6", machine.root / "else where")
    script(machine.bin / "nvcc", f'exec "{root}/bin/nvcc" -wrapped "$@"')
    assert machine.compile("-arch=sm_35").args == ["-wrapped", "-arch=sm_50"]


@pytest.mark.parametrize("build", [{"cuda": None}, {"cuda": None, "hip": "6.2"}, None])
def test_without_a_cuda_pytorch_the_usual_nvcc_runs(machine, build):
    usual = machine.toolkit("12.1", on_path=True)
    machine.toolkit("13.0")
    venv = machine.venv(activate=True)
    if build:
        fake_torch(venv / SITE, **build)
    assert machine.compile(torch_include(venv)).root == usual
    assert "release 12.1" in probed_by(machine, venv).stdout


def test_the_shells_pytorch_is_only_a_preference(machine):
    newest = machine.toolkit("13.0")
    machine.venv(cuda="11.8", activate=True)
    call = machine.compile("hello.cu", "-ccbin", "/none")
    assert (call.root, call.stderr) == (newest, "")
    preferred = machine.toolkit("11.8")
    assert machine.compile("hello.cu").root == preferred


def test_with_no_toolkit_at_all_the_fix_is_fetch(machine):
    assert "no toolkit is installed" in machine.refusal()


@pytest.mark.parametrize(
    ("pin", "chosen"),
    [("12.1", "12.1"), ("12", "12.6"), ("cu121", "12.1"), ("../cuda/cuda-11.8", "11.8")],
)
def test_pins(machine, pin, chosen):
    roots = {version: machine.toolkit(version) for version in ("11.8", "12.1", "12.6", "13.0")}
    machine.rc(f"cuda = {pin}\n")
    assert machine.compile().root == roots[chosen]
    assert machine.shim("which").stdout == f"{roots[chosen]}/bin/nvcc\n"


def test_a_pin_is_exact(machine):
    machine.toolkit("12.6")
    rc = machine.rc("\ncuda = 12.4\n")
    message = machine.refusal()
    assert f"{rc}:2" in message and "nvcc-shim fetch 12.4" in message


def test_a_pinned_major_prefers_pytorchs_minor(machine):
    right = machine.toolkit("12.1")
    machine.toolkit("12.6")
    assert (
        machine.compile(torch_include(machine.venv(cuda="12.1")), NVCC_SHIM_CUDA=12).root == right
    )


def test_no_pin_compiles_against_pytorch_of_another_major(machine):
    machine.toolkit("13.0")
    machine.rc("cuda = 13.0")
    assert "needs CUDA 12.6" in machine.refusal(torch_include(machine.venv(cuda="12.6")))


def test_the_projects_pin_beats_the_homes_when_the_build_runs_in_a_cache(machine):
    machine.toolkit("12.1")
    machine.toolkit("12.6")
    machine.rc("cuda = 12.1", machine.home)
    cache = machine.home / ".cache/build"
    cache.mkdir(parents=True)
    code = f"import subprocess; subprocess.call(['nvcc', '--version'], cwd={str(cache)!r})"
    python = machine.venv() / "bin/python"
    assert "release 12.1" in machine.run(python, "-c", code).stdout
    machine.rc("cuda = 12.6")
    assert "release 12.6" in machine.run(python, "-c", code).stdout
    machine.rc("add = -O2", cache)
    assert "release 12.6" in machine.run(python, "-c", code).stdout


DEBIAN = {"nvcc": "lib/nvidia-cuda-toolkit/bin/nvcc", "cicc": "lib/nvidia-cuda-toolkit/bin/cicc"}
TARGET = "targets/sbsa-linux" if ARCH == "aarch64" else "targets/x86_64-linux"
TARGETS = {"include": f"{TARGET}/include", "lib": f"{TARGET}/lib"}


@pytest.mark.parametrize(
    ("folder", "layout", "variable", "value"),
    [
        ("opt/cuda", TARGETS, "CUDA_PATH", "opt/cuda"),
        ("conda", TARGETS, "CONDA_PREFIX", "conda"),
        ("home/miniforge3/envs/cuda", TARGETS, "UNUSED", ""),
        (f"env/{SITE}/nvidia/cu13", {"lib": "lib"}, "VIRTUAL_ENV", "env"),
        ("sdk/25.1/cuda/12.5", {}, "NVHPC_ROOT", "sdk/25.1"),
        ("software/CUDA/12.5.0", {}, "EBROOTCUDA", "software/CUDA/12.1.1"),
        ("usr", DEBIAN, "CUDA_HOME", "usr/lib/nvidia-cuda-toolkit"),
        ("by-path", {}, "PATH", "by-path/bin"),
    ],
)
def test_toolkits_are_found_in_every_layout(machine, folder, layout, variable, value):
    root = machine.toolkit("12.5", machine.root / folder, **layout)
    machine.env |= {"NVCC_SHIM_SEARCH": None, variable: machine.root / value}
    (machine.root / value).mkdir(parents=True, exist_ok=True)
    (found,) = [t for t in machine.json("list")["toolkits"] if t["root"] == str(root)]
    assert (found["version"], found["skipped"]) == ("12.5", None)


def test_search_replaces_the_usual_places_unless_it_names_them(machine):
    usual = machine.toolkit("12.5", machine.root / "usual")
    machine.env |= {"CUDA_HOME": usual, "NVCC_SHIM_CUDA": "12.5"}
    assert "fetch 12.5" in machine.refusal()
    assert machine.compile(NVCC_SHIM_SEARCH=f"{machine.toolkits}:default").root == usual


def test_a_cold_call_runs_only_the_toolkit_whose_headers_match(machine):
    for version in ("11.8", "12.1", "12.6", "13.0"):
        machine.toolkit(version, on_path=True)
    call = machine.compile(torch_include(machine.venv(cuda="12.1")))
    assert {probe.split()[0] for probe in machine.probes()} == {str(call.nvcc)}


def test_disable_runs_the_next_nvcc_untouched_even_past_a_broken_file(machine):
    usual = machine.toolkit("13.0", on_path=True)
    machine.toolkit("12.6")
    machine.rc("nonsense")
    args = [torch_include(machine.venv(cuda="12.6")), "-arch=sm_35"]
    call = machine.compile(*args, NVCC_SHIM_DISABLE=1)
    assert (call.root, call.args, call.stderr) == (usual, args, "")


def test_the_shim_never_selects_itself(machine):
    real = machine.toolkit("12.6", on_path=True)
    shim = machine.door / "bin/nvcc"
    for name, make in [
        ("copy", lambda path: shutil.copy(shim, path)),
        ("link", lambda path: path.symlink_to(shim)),
        ("wrapper", lambda path: script(path, f'exec {quote(shim)} "$@"')),
        ("callback", lambda path: script(path, f'PATH={quote(shim.parent)}:$PATH exec nvcc "$@"')),
    ]:
        (machine.root / name / "bin").mkdir(parents=True)
        make(machine.root / name / "bin/nvcc")
        machine.next_on_path(machine.root / name / "bin")
    call = machine.compile("-arch=sm_35", NVCC_SHIM_ADD="-g")
    assert (call.root, call.args) == (real, ["-arch=sm_50", "-g"])
    assert "no usable toolkit" in machine.refusal(NVCC_SHIM_CUDA=machine.door)


def test_the_headers_of_another_toolkit_are_not_mixed_in_silently(machine):
    roots = {version: machine.toolkit(version) for version in ("12.1", "12.6", "13.0")}
    include = {version: f"-I{root}/include" for version, root in roots.items()}
    machine.rc("cuda = 12.6")
    assert "headers of 13.0" in machine.refusal(include["13.0"], "a.cu")
    assert "headers of 12.1" in machine.refusal(include["12.1"], "a.cu")
    assert machine.compile(include["12.6"], include["13.0"], "a.cu").stderr == ""


def test_debians_package_is_found_wherever_it_was_unpacked(machine):
    usr = machine.toolkit("11.8", machine.toolkits / "usr", **DEBIAN)
    script(usr / "bin/nvcc", 'exec /no/such/usr/lib/nvidia-cuda-toolkit/bin/nvcc "$@"')
    assert machine.compile(NVCC_SHIM_CUDA="11.8").nvcc == usr / DEBIAN["nvcc"]
