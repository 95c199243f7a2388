"""The line in a package's README, as typed: real pips and uv, by shapes of package."""

import json
import os
import signal
import zipfile

import pytest
from installers import INSTALLED, NEWER, NEWEST, PIPS, Shop
from machine import SITE, Machine, script, wait_until, write

OURS = (INSTALLED, "12.6")
LOOKS_AROUND = """\
import importlib.util
seen = {"sees": [name for name in ("mine", "psutil") if importlib.util.find_spec(name)]}
"""


@pytest.fixture
def machine(tmp_path, release_door):
    return Machine(tmp_path.resolve() / "m", release_door)


def fix_in(text):
    return text.rpartition("fix:")[2].splitlines()[0]


@pytest.mark.parametrize(
    ("installer", "way", "flags"),
    [
        *[(installer, "run", []) for installer in (*PIPS, "uv")],
        ("oldest", "hook", []),
        ("newest", "hook", []),
        ("newest", "run", ["--use-feature=venv-isolation"]),
        ("newest", "hook", ["--use-feature=venv-isolation"]),
        ("newest", "hook", ["--use-feature=inprocess-build-deps"]),
    ],
)
def test_each_shape_of_package_gets_the_environments_pytorch(machine, installer, way, flags):
    shop = Shop(machine, installer)
    write(shop.venv / SITE / "mine.py", "")
    sources = [
        shop.publish(shop.package("undeclared", "import mine, psutil\nimport torch")),
        shop.package("declared", requires=["torch>=2"]),
        shop.package("plain", LOOKS_AROUND),
    ]
    line = [*shop.words(), *flags, *sources]
    if way == "hook":
        machine.shim("enable")
    said = machine.run(*(["nvcc-shim", "run", "--"] if way == "run" else []), *line).stderr
    assert shop.built_with("undeclared") == shop.built_with("declared") == OURS
    assert shop.seen("plain")["sees"] == [] and shop.leftovers() == []
    assert not (shop.venv / SITE / "psutil").exists()
    journal = machine.shim("log").stdout
    assert "packages undeclared" in journal and "it alone gets psutil" in journal
    assert way == "hook" or said.count("packages undeclared") == 1


@pytest.mark.parametrize("installer", ["newest", "uv"])
def test_the_same_lines_fail_or_go_wrong_without_the_shim(machine, installer):
    shop = Shop(machine, installer)
    assert (
        "No module named 'torch'" in machine.run(*shop.words(), shop.package("a"), status=None).text
    )
    machine.run(*shop.words(), shop.package("b", requires=["torch>=2"]))
    assert shop.seen("b")["torch"] == NEWEST


@pytest.mark.parametrize("installer", ["newest", "uv"])
def test_a_git_url_an_editable_and_a_file_from_a_script(machine, installer):
    shop = Shop(machine, installer)
    repository = shop.package("cloned", requires=["torch"])
    identity = ["-c", "user.name=test", "-c", "user.email=test@example.invalid"]
    for command in (["init", "-q"], ["add", "."], [*identity, "commit", "-qm", "Add"]):
        machine.run("git", *command, cwd=repository)
    write(machine.work / "r.txt", f"git+file://{repository}\n-e {shop.package('editable')}\n")
    install = "uv --version && uv pip" if installer == "uv" else "python -m pip"
    script(machine.work / "install.sh", f"{install} install -r r.txt")
    machine.shim("run", "--", "./install.sh")
    assert shop.built_with("cloned") == shop.built_with("editable") == OURS


def test_pip_wheel_builds_for_the_environment(machine):
    shop = Shop(machine, "newest")
    machine.shim("run", "--", *shop.words("wheel"), shop.package("a"))
    with zipfile.ZipFile(machine.work / "a-1.0-py3-none-any.whl") as wheel:
        assert INSTALLED.encode() in wheel.read("a/seen.json")


def test_a_build_that_demands_another_pytorch_is_as_isolated_as_before(machine):
    shop = Shop(machine, "newest")
    said = shop.install(shop.package("a", requires=[f"torch=={NEWER}"])).stderr
    assert shop.built_with("a") == (NEWER, "12.8") and "brought PyTorch 2.8.0" in said


@pytest.mark.parametrize("before", [None, INSTALLED])
@pytest.mark.parametrize("installer", ["oldest", "newest", "uv"])
def test_a_line_that_brings_pytorch_builds_against_that_one(machine, installer, before):
    shop = Shop(machine, installer, before)
    write(machine.work / "base.txt", f"\ufefftorch=={NEWER}  # pinned\r\n")
    packages = [shop.package("a"), shop.package("b", requires=["torch"])]
    write(machine.work / "r.txt", "-r base.txt\n" + "".join(f"{path}\n" for path in packages))
    assert "PyTorch goes first" in shop.install("-r", "r.txt").stderr
    assert shop.built_with("a") == shop.built_with("b") == (NEWER, "12.8")
    assert shop.leftovers() == []


def test_a_line_that_builds_nothing_for_pytorch_is_one_step(machine):
    shop = Shop(machine, "newest", None)
    machine.shim("enable")
    said = machine.run("pip", "install", "torch", shop.package("plain", "")).text
    assert "nvcc-shim" not in said and said.count("Successfully installed") == 1


@pytest.mark.parametrize("installer", ["newest", "uv"])
def test_with_no_pytorch_at_all_the_fix_installs_one(machine, installer):
    shop = Shop(machine, installer, None)
    said = shop.install(shop.package("a"), status=None).stderr
    assert "has none" in said.splitlines()[-2]
    machine.sh(fix_in(said))
    assert shop.built_with("a") == (NEWEST, "13.0")


def uv_project(shop, *dependencies):
    text = "[project]\nname = 'mine'\nversion = '1'\nrequires-python = '==3.11.*'\n"
    listed = ", ".join(f'"{each}"' for each in dependencies)
    return write(shop.machine.work / "pyproject.toml", f"{text}dependencies = [{listed}]\n")


def test_uv_sync_in_an_empty_environment_and_then_uv_add(machine):
    shop = Shop(machine, "uv", None)
    project = uv_project(shop, f"torch=={NEWER}", shop.publish(shop.package("a")))
    typed = project.read_text()
    machine.shim("run", "--", "uv", "sync", "--inexact")
    assert shop.built_with("a") == (NEWER, "12.8") and project.read_text() == typed
    declared = shop.publish(shop.package("b", requires=["torch"], needs=["torch"]))
    machine.shim("run", "--", "uv", "add", declared)
    assert shop.built_with("b") == (NEWER, "12.8")
    assert str(machine.state) not in (machine.work / "uv.lock").read_text() + project.read_text()
    # A plain uv finds nothing to do, and a colleague's machine gets the same from the lock file.
    built = shop.seen("b")
    machine.run("uv", "sync", "--inexact")
    assert shop.seen("b") == built
    machine.sh("rm -r .venv ~/.cache/uv")
    machine.shim("run", "--", "uv", "sync", "--locked")
    assert shop.built_with("a") == shop.built_with("b") == (NEWER, "12.8")


@pytest.mark.parametrize(
    ("installer", "option"),
    [("newest", "--global-option"), ("middle", "--install-option"), ("oldest", "--global-option")],
)
def test_options_that_pip_has_dropped_reach_setup_py(machine, installer, option):
    shop = Shop(machine, installer)
    package = shop.package("a", setuptools=True)
    # A pip that takes the option installs no wheels then, not even for a build environment.
    shop.put_setuptools()
    flags = ["--no-build-isolation"] * (installer == "oldest")
    said = shop.install(*flags, f"{option}=--cpp_ext", option, "--cuda_ext", package).stderr
    assert {"--cpp_ext", "--cuda_ext"} <= set(shop.seen("a")["words"])
    assert "--cuda_ext" in said.partition("nvcc-shim: using")[2] and shop.built_with("a") == OURS


@pytest.mark.parametrize(
    ("installer", "option"), [("newest", "--global-option"), ("middle", "--install-option")]
)
def test_those_on_a_line_of_a_requirements_file_reach_that_package(machine, installer, option):
    shop = Shop(machine, installer)
    one, other = (shop.package(name, setuptools=True) for name in "ab")
    text = f'{one} {option}="--cpp_ext" \\\n  {option} --cuda_ext  # as its README says\n{other}\n'
    said = shop.install("-r", write(machine.work / "requirements.txt", text)).stderr
    assert {"--cpp_ext", "--cuda_ext"} <= set(shop.seen("a")["words"])
    assert "--cuda_ext" not in shop.seen("b")["words"]
    assert said.count(f"{option}=--cuda_ext became") == 1


def test_setup_py_develop_keeps_the_packages_own_options(machine):
    shop = Shop(machine, "newest")
    shop.put_setuptools()
    package = shop.package("a", requires=None, setuptools=True)
    machine.shim("run", "--", "python", "setup.py", "develop", "--cuda_ext", cwd=package)
    seen = (package / "a/seen.json").read_text()
    assert "editable_wheel" in seen and "--cuda_ext" in seen


@pytest.mark.parametrize("verb", [["install"], ["build_ext", "--inplace"]])
def test_other_lines_of_setup_py_keep_them_too(machine, verb):
    shop = Shop(machine, "newest")
    shop.put_setuptools()
    package = shop.package("a", "import pkg_resources, torch", requires=None, setuptools=True)
    machine.shim("run", "--", "python", "setup.py", *verb, "--cuda_ext", cwd=package)
    seen = json.loads((package / "a/seen.json").read_text())
    assert (seen["torch"], seen["cuda"]) == OURS and "--cuda_ext" in seen["words"]
    assert verb != ["install"] or shop.seen("a") == seen


def test_what_old_scripts_import_is_supplied_to_that_build_alone(machine):
    shop = Shop(machine, "newest")
    old = """\
import pkg_resources, numpy
from pkg_resources import packaging
import torch
seen = {"old": [str(pkg_resources.parse_version("1.0")), str(packaging.version.parse("2.0"))]}
"""
    said = shop.install(shop.package("a", old)).stderr
    assert shop.seen("a")["old"] == ["1.0", "2.0"] and "setuptools==69.5.1" in said
    machine.run("python", "-c", "import pkg_resources", status=1)


ASKS_IF = "import torch\nseen = {'gpu': torch.cuda.is_available(), 'own': torch.cuda.own_opinion()}"
ASKS_WHICH = """\
import torch
if not torch.cuda.is_available():
    raise SystemExit("Unknown compute capability")
seen = {"gpus": [torch.cuda.get_device_capability(n) for n in range(torch.cuda.device_count())]}
"""


def test_with_no_gpu_the_cuda_half_is_built_unless_that_is_turned_off(machine):
    shop = Shop(machine, "uv")
    assert "builds its CUDA half" in shop.install(shop.package("a", ASKS_IF)).stderr
    shop.install(shop.package("b", ASKS_IF), CUDA_VISIBLE_DEVICES="")
    assert [shop.seen("a")["gpu"], shop.seen("a")["own"], shop.seen("b")["gpu"]] == [1, 0, 0]
    for name in ("train.py", "setup_data.py"):
        job = write(machine.work / name, ASKS_IF + "\nprint(seen['gpu'])")
        assert machine.shim("run", "--", "python", job).stdout == "False\n"


def test_a_wheel_for_the_cpu_alone_is_not_handed_to_a_build_for_gpus(machine):
    shop = Shop(machine, "uv")
    name = shop.publish(shop.package("a", ASKS_IF))
    for visible, has_gpu in [("", False), (None, True)]:
        shop.forget("a")
        shop.install(name, CUDA_VISIBLE_DEVICES=visible)
        assert shop.seen("a")["gpu"] == has_gpu


def test_a_script_that_asks_which_gpu_is_answered_for_the_named_ones(machine):
    shop = Shop(machine, "uv")
    said = shop.install(shop.package("a", ASKS_WHICH), status=None).stderr
    machine.sh(fix_in(said))
    assert shop.seen("a")["gpus"] == [[8, 6]]
    shop.install(shop.package("b", ASKS_WHICH), TORCH_CUDA_ARCH_LIST="7.5;9.0+PTX")
    machine.rc("arch = 8.0")
    shop.install(shop.package("c", ASKS_WHICH))
    assert [shop.seen(name)["gpus"] for name in "bc"] == [[[7, 5], [9, 0]], [[8, 0]]]


@pytest.mark.parametrize("installer", ["oldest", "newest", "uv"])
def test_a_cached_wheel_is_taken_only_under_the_decision_that_built_it(machine, installer):
    shop = Shop(machine, installer)
    names = [shop.publish(shop.package("a", needs=["torch"])), shop.publish(shop.package("b", ""))]
    stamps = []
    for torch, pin in [(INSTALLED, None), (NEWER, None), (NEWER, "12.6"), (INSTALLED, None)]:
        shop.put_torch(torch)
        shop.forget(*names)
        shop.install(*names, NVCC_SHIM_CUDA=pin)
        assert shop.built_with("a") == (torch, pin or {INSTALLED: "12.6", NEWER: "12.8"}[torch])
        stamps.append([shop.seen(name)["stamp"] for name in names])
    assert stamps[3] == stamps[0]
    assert installer == "uv" or len({stamp for _, stamp in stamps}) == 1


@pytest.mark.parametrize("installer", ["newest", "uv"])
def test_a_wheel_that_was_cached_without_the_shim_is_not_taken(machine, installer):
    shop = Shop(machine, installer)
    name = shop.publish(shop.package("a", requires=["torch"], needs=["torch"]))
    machine.run(*shop.words(), name)
    assert shop.seen("a")["torch"] == NEWEST
    shop.forget("a")
    shop.install(name)
    assert shop.built_with("a") == OURS


def assert_ctrl_c_leaves_nothing(shop, package):
    # A shell's background job ignores the signal, and so would all that it starts.
    line = ["env", "--default-signal=INT", "nvcc-shim", "run", "--", *shop.words()]
    build = shop.machine.start(*line, package)
    wait_until((shop.machine.root / "waiting").exists)
    assert shop.leftovers()
    os.killpg(build.pid, signal.SIGINT)
    build.communicate(timeout=30)
    assert build.returncode and shop.leftovers() == []


@pytest.mark.parametrize("installer", ["newest", "uv"])
def test_ctrl_c_in_a_build_leaves_nothing_behind(machine, installer):
    shop = Shop(machine, installer)
    waits = f"import psutil, torch, time\nopen('{machine.root}/waiting', 'w')\ntime.sleep(60)"
    assert_ctrl_c_leaves_nothing(shop, shop.package("a", waits))


def test_ctrl_c_before_uv_starts_leaves_nothing_behind(machine):
    shop = Shop(machine, "uv")
    (machine.bin / "uv").unlink()
    script(machine.bin / "uv", f": > '{machine.root}/waiting'; exec sleep 60")
    assert_ctrl_c_leaves_nothing(shop, shop.package("a", "import torch"))


@pytest.mark.parametrize("installer", ["newest", "uv"])
def test_a_failed_line_ends_with_the_cause(machine, installer):
    shop = Shop(machine, installer)
    error = 'CUDA_ARCHITECTURES is set to "native", but no GPU was detected'
    result = shop.install(shop.package("a", f"raise SystemExit({error!r})"), status=None)
    assert result.returncode and "nvcc-shim: CMake was asked" in result.stderr.splitlines()[-3]


def test_the_users_own_sitecustomize_and_constraints_keep_their_effect(machine):
    shop = Shop(machine, "uv")
    own = write(machine.root / "own/sitecustomize.py", "import builtins; builtins.MINE = 1").parent
    limits = write(machine.root / "limits.txt", "setuptools==69.5.1\n")
    looks = "import torch, setuptools\nseen = {'own': [MINE, setuptools.__version__]}"
    package = shop.package("a", looks, requires=["torch", "setuptools"])
    shop.install(package, PYTHONPATH=own, UV_BUILD_CONSTRAINT=limits)
    assert shop.seen("a")["own"] == [1, "69.5.1"] and shop.built_with("a") == OURS


def test_an_unknown_installer_runs_unchanged_with_one_line(machine):
    Shop(machine, "newest")
    script(machine.bin / "poetry", 'echo "$@"')
    result = machine.shim("run", "--", "poetry", "install")
    assert result.stdout == "install\n" and result.stderr.count("runs unchanged") == 1


def test_pip_is_left_alone_when_the_shim_is_disabled_or_its_programs_are_gone(machine):
    shop = Shop(machine, "newest")
    machine.shim("enable")
    machine.rc("disable = 1")
    assert (
        "No module named 'torch'" in machine.run("pip", "install", shop.package("a"), status=1).text
    )
    (shop.venv / SITE / "nvcc_shim/bin").unlink()
    assert "did nothing" in machine.run("pip", "install", shop.package("plain", "")).stderr


def test_an_indexs_password_is_in_no_variable_of_a_build(machine, mirror):
    shop = Shop(machine, "newest")
    looks = "import os, torch\nseen = {'variables': dict(os.environ)}"
    index = mirror.url.replace("//", "//me:hunter2@")
    shop.install("--index-url", index, shop.package("a", looks), PIP_NO_INDEX=None)
    assert "PATH" in shop.seen("a")["variables"] and "hunter2" not in str(shop.seen("a"))


def test_an_option_without_its_value_gets_uvs_own_message(machine):
    Shop(machine, "uv")
    said = machine.shim("run", "--", "uv", "sync", "--project", status=2).stderr
    assert "a value is required" in said
