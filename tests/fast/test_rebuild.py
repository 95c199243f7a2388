"""`rebuild` with the real pip and uv, and the snapshot that `run` takes around an install line."""

import os
import pty
import re
import shutil
import signal
import tarfile
import time

import pytest
from extensions import SUFFIX, fatbin, install_extension, install_torch, loads, record
from machine import ROOT, SITE, STORE, script, wait_until, write
from mirror import Handler

pytestmark = pytest.mark.native

# A build backend that links one file with the environment's PyTorch, and notes what it was given.
BACKEND = """\
import json, os, sys, sysconfig, time, zipfile
from pathlib import Path
sys.path.append({tests!r})
import extensions

def build_wheel(directory, config_settings=None, metadata_directory=None, editable=False):
    version, venv = Path("VERSION").read_text(), Path(sys.prefix)
    targets = os.environ.get("TORCH_CUDA_ARCH_LIST", "8.0").replace(".", "").replace(";", " ")
    file = extensions.extension_file(venv, Path.cwd() / "ext/_C{suffix}", gpu=extensions.fatbin(targets))
    exec(os.environ.get("MEANWHILE", ""))
    files = {{"ext.pth": os.getcwd()}} if editable else {{
        "ext/" + file.name: file.read_bytes(),
        "ext/given": json.dumps([config_settings or {{}}, os.environ.get("EXT_BUILD_FAST")]),
        "ext_for_" + (venv / {site!r} / "torch/symbol").read_text(): "",
    }}
    info = f"ext-{{version}}.dist-info/"
    files[info + "METADATA"] = f"Metadata-Version: 2.1\\nName: ext\\nVersion: {{version}}\\n"
    files[info + "WHEEL"] = "Wheel-Version: 1.0\\nRoot-Is-Purelib: false\\nTag: py3-none-any\\n"
    files[info + "RECORD"] = "".join(name + ",,\\n" for name in [*files, info + "RECORD"])
    with zipfile.ZipFile(f"{{directory}}/ext-{{version}}-py3-none-any.whl", "w") as wheel:
        for name, content in files.items():
            wheel.writestr(name, content)
    return os.path.basename(wheel.filename)

def build_editable(directory, config_settings=None, metadata_directory=None):
    return build_wheel(directory, config_settings, editable=True)

def prepare_metadata_for_build_wheel(directory, config_settings=None):
    version = Path("VERSION").read_text()
    return extensions.record(Path(directory), "ext", version, []).name
"""

# Kills the whole job just before the installer's Nth change to site-packages.
KILLER = """\
import os, sys
left = int(os.environ.get("KILL_AT", 0))
def watch(event, arguments):
    global left
    is_change = event in ("os.rename", "os.remove", "os.mkdir", "os.rmdir", "os.chmod") or (
        event == "open" and arguments[2] & (os.O_WRONLY | os.O_RDWR))
    if is_change and str(arguments[0]).startswith(os.path.dirname(__file__)):
        left -= 1
        if not left:
            exec(os.environ.get("BEFORE_KILL", ""))
            os.killpg(0, 9)
if left:
    sys.addaudithook(watch)
"""


@pytest.fixture(scope="session")
def pip_site(tmp_path_factory):
    """One copy for all tests, so that its bytecode is made once."""
    site = tmp_path_factory.mktemp("pip")
    for entry in (STORE / "tools" / SITE).glob("pip*"):
        shutil.copytree(entry, site / entry.name)
    return site


@pytest.fixture
def venv(machine, pip_site):
    venv = machine.venv(activate=True)
    install_torch(venv)
    machine.toolkit("12.6")
    (machine.bin / "uv").symlink_to(STORE / "tools/bin/uv")
    write(venv / SITE / "pip.pth", f"{pip_site}\nimport killer\n")
    write(venv / SITE / "killer.py", KILLER)
    machine.env |= {
        "PIP_NO_BUILD_ISOLATION": "0",
        "UV_NO_BUILD_ISOLATION": "1",
        "PIP_NO_INDEX": "1",
        "PIP_NO_CACHE_DIR": "1",
        "PIP_DISABLE_PIP_VERSION_CHECK": "1",
        "UV_OFFLINE": "1",
        "UV_NO_CACHE": "1",
        "TORCH_CUDA_ARCH_LIST": None,
    }
    return venv


@pytest.fixture
def project(machine):
    project = machine.work / "my project"
    backend = BACKEND.format(tests=str(ROOT / "tests"), suffix=SUFFIX, site=SITE)
    write(project / "backend.py", backend)
    write(project / "VERSION", "1.0")
    write(
        project / "pyproject.toml",
        '[build-system]\nrequires = []\nbuild-backend = "backend"\nbackend-path = ["."]\n',
    )
    return project


def watched(machine, *words, **how):
    """What `run` has to say of the packages, after the line."""
    said = machine.shim("run", "--", *words, **how).stderr
    return re.findall(r"^nvcc-shim: (\S+) [\d.]+ (.*)", said, re.MULTILINE)


def install(machine, venv, installer, *words, before=(), **how):
    program = ["uv", "pip"] if installer == "uv" else ["pip"]
    return watched(machine, *before, *program, "install", *words, **how)


def content(*folders):
    files = (path for folder in folders for path in folder.rglob("*") if not path.is_dir())
    return {path: path.read_bytes() for path in files if "__pycache__" not in path.parts}


def broken(machine, venv, project, installer="uv", *options):
    install(machine, venv, installer, *options, project)
    install_torch(venv, "2.8.0")
    return content(venv / SITE, project / "ext")


def as_directory(machine, project):
    return [project]


def as_editable(machine, project):
    return ["-e", project]


def as_commit(machine, project):
    identity = "-c user.name=test -c user.email=test@example.invalid"
    machine.sh(f"git init -q && git add . && git {identity} commit -qm 1", cwd=project)
    yield f"git+{project.as_uri()}"
    machine.sh(f"printf 2.0 >VERSION && git {identity} commit -qam 2", cwd=project)


def publish(machine, project, version):
    write(project / "VERSION", version)
    write(project / "PKG-INFO", f"Metadata-Version: 2.1\nName: ext\nVersion: {version}\n")
    with tarfile.open(write(machine.work / f"index/ext-{version}.tar.gz", ""), "w:gz") as sdist:
        sdist.add(project, f"ext-{version}")
    return sdist.name


def as_archive(machine, project):
    return [publish(machine, project, "1.0")]


def from_an_index(machine, project):
    publish(machine, project, "1.0")
    yield "--no-index --find-links index ext"
    publish(machine, project, "2.0")


@pytest.mark.parametrize(
    ("installer", "source"),
    [
        ("uv", as_directory),
        ("uv", as_editable),
        ("uv", as_archive),
        ("uv", as_commit),
        ("uv", from_an_index),
        ("pip", as_commit),
        ("pip", from_an_index),
    ],
)
def test_it_mends_from_the_same_source_version_and_options(
    machine, venv, project, installer, source
):
    words = source(machine, project)
    first = words if isinstance(words, list) else next(words).split()
    variables = ["env", "EXT_BUILD_FAST=1"]
    assert install(machine, venv, installer, "-C", "mode=a b", *first, before=variables) == []
    list(words)  # the source moves on
    install_torch(venv, "2.8.0")
    (extension,) = machine.json("check", status=1)["extensions"]
    assert extension["torch"] == "2.7.1"
    machine.sh(f"{extension['problem']['fix']} --yes", cwd=machine.home)
    home = project if source is as_editable else venv / SITE
    assert loads(machine, venv, home / f"ext/_C{SUFFIX}")
    assert (venv / SITE / "ext-1.0.dist-info/INSTALLER").read_text().strip() == installer
    assert home == project or (home / "ext/given").read_text() == '[{"mode": "a b"}, "1"]'
    assert machine.shim("rebuild").stdout == "No extension is broken.\n"
    assert not list((venv / SITE).glob(".*"))


@pytest.mark.parametrize("installer", ["uv", "pip"])
def test_back_on_the_old_pytorch_it_comes_from_the_cache(
    machine, venv, project, mirror, monkeypatch, installer
):
    # Like some proxies of PyPI, this index cannot say that a file is unchanged.
    monkeypatch.setattr(Handler, "date_time_string", lambda *_: "")
    machine.env |= dict.fromkeys(["PIP_NO_CACHE_DIR", "UV_NO_CACHE", "PIP_NO_INDEX", "UV_OFFLINE"])
    machine.env["PIP_INDEX_URL"] = machine.env["UV_DEFAULT_INDEX"] = mirror.url
    publish(machine, project, "1.0")
    (machine.work / "index").rename(mirror.folder / "ext")
    install(machine, venv, installer, "ext", before=["nvcc-shim", "run", "--"])
    for release, meanwhile in [("2.8.0", ""), ("2.7.1", "sys.exit(1)")]:
        install_torch(venv, release)
        assert "rebuilt ext" in machine.shim("rebuild", "--yes", MEANWHILE=meanwhile).stderr


def test_it_shows_its_plan_and_asks(machine, venv, project):
    before = broken(machine, venv, project)
    result = machine.shim("rebuild", status=1)
    assert f"run -- uv pip install --python {venv}/bin/python " in result.stdout
    assert result.stderr.endswith("fix:     nvcc-shim rebuild --yes\n")
    for answer, status in [(b"\n", 1), (b"y\n", 0)]:
        assert content(venv / SITE, project / "ext") == before
        terminal, own_end = pty.openpty()
        os.write(terminal, answer)
        machine.shim("rebuild", status=status, options={"stdin": own_end})
    machine.shim("check")


def test_a_new_gpu_is_added_to_those_that_it_served(machine, venv, project):
    install(machine, venv, "uv", project, TORCH_CUDA_ARCH_LIST="7.5")
    machine.gpus("9.0")
    plan = machine.shim("rebuild", "--yes", TORCH_CUDA_ARCH_LIST="7.5").text
    assert " NVCC_SHIM_GPUS=9.0 " in plan
    assert machine.json("check")["extensions"][0]["targets"] == ["sm_75", "sm_90"]


@pytest.mark.parametrize(
    ("options", "meanwhile", "said"),
    [
        ([], "sys.exit(1)", "the build of ext failed"),
        (["-e"], "file.write_text('half'); sys.exit(1)", "the build of ext failed"),
        ([], "extensions.extension_file(venv, file, ['gone'])", "after the new build, ext 1.0"),
        ([], "extensions.shared_object(file)", "left its extension out"),
        ([], "version = '2.0'", "now that of 2.0, not of 1.0"),
    ],
)
def test_a_failure_leaves_the_old_install(machine, venv, project, options, meanwhile, said):
    broken(machine, venv, project, "uv", *options)
    folders = [venv / SITE, *[project / "ext"] * len(options)]
    before = content(*folders)
    write(project / "VERSION", "2.0" if "2.0" in meanwhile else "1.0")
    assert said in machine.shim("rebuild", "--yes", status=1, MEANWHILE=meanwhile).stderr
    assert content(*folders) == before


def test_a_kill_leaves_the_old_install(machine, venv, project):
    """KILL_STEP=1 tries every one of pip's changes to the environment."""
    broken(machine, venv, project, "pip")
    before, step = content(venv / SITE), int(os.environ.get("KILL_STEP", 9))
    for at in range(min(step, 3), 1000, step):
        status = machine.shim("rebuild", "--yes", status=None, KILL_AT=at).returncode
        if status != -signal.SIGKILL:
            break
        # The guard holds the pipe of stderr until it has done its work.
        assert content(venv / SITE).items() >= before.items(), at
        assert not list((venv / SITE).glob("[~.]*")), at
    assert status == 0 and at > 14


def test_a_kill_of_the_guard_too_is_mended_by_the_next_rebuild(machine, venv, project):
    broken(machine, venv, project, "pip")
    before = content(venv / SITE)
    kill_guard = (
        "top = os.getpgid(0)\n"
        "for pid in map(int, open(f'/proc/{top}/task/{top}/children').read().split()):\n"
        "    os.getpgid(pid) == top or os.kill(pid, 9)"
    )
    machine.shim("rebuild", "--yes", status=-signal.SIGKILL, KILL_AT=10, BEFORE_KILL=kill_guard)
    assert not content(venv / SITE).items() >= before.items()
    (problem,) = machine.json("check", status=1)["problems"]
    assert problem["id"] == "rebuild-interrupted"
    assert "put back" in machine.sh(problem["fix"], status=1).stderr
    assert content(venv / SITE).items() >= before.items()


def test_one_at_a_time_and_a_signal_ends_it(machine, venv, project):
    broken(machine, venv, project)
    before, started = content(venv / SITE), machine.root / "started"
    meanwhile = f"Path('{started}').write_text(str(os.getpid())); time.sleep(60)"
    first = machine.start("nvcc-shim", "rebuild", "--yes", MEANWHILE=meanwhile)
    wait_until(started.exists)
    assert "another rebuild" in machine.shim("rebuild", "--yes", status=1).stderr
    os.killpg(first.pid, signal.SIGTERM)
    assert first.wait(30) == -signal.SIGTERM and content(venv / SITE) == before


def test_where_the_source_is_gone_it_says_what_to_type(machine, venv, project):
    broken(machine, venv, project)
    moved = project.rename(machine.work / "moved")
    said = machine.shim("rebuild", "--yes", status=1).stderr
    assert f"its source {project} is gone" in said
    machine.sh(said.split("fix:")[1].replace("SOURCE", str(moved)))
    machine.shim("check")


@pytest.mark.parametrize(
    ("package", "said"),
    [
        ({"INSTALLER": "conda"}, "conda update -p"),
        ({"INSTALLER": "poetry"}, "neither pip nor uv"),
        (
            {"direct_url": {"url": "file:///a.whl", "archive_info": {}}},
            "came from the wheel /a.whl",
        ),
        ({"tag": "a-b-manylinux1", "requires": ["torch>=2.14"]}, "install ext torch==2.8.0"),
        ({"requires": ["torch==2.7.1"]}, "install ext torch==2.8.0"),
    ],
)
def test_what_it_cannot_rebuild_is_left_with_its_fix(machine, venv, package, said):
    install_extension(venv, package=package)
    install_torch(venv, "2.8.0")
    result = machine.shim("rebuild", "--yes", status=1)
    assert said in result.stderr and result.stdout == ""


def test_the_stored_line_is_private_and_holds_no_secret(machine, venv, project):
    options = ["--index-url", "http://me:hunter2@index.invalid/simple"]
    install(machine, venv, "uv", *options, project, before=["env", "API_TOKEN=hunter2"])
    (stored,) = (machine.state / "lines").iterdir()
    assert b"hunter2" not in stored.read_bytes() and stored.stat().st_mode & 0o077 == 0
    said = machine.shim("rebuild", "--yes", "ext", status=1).stderr
    assert "its line held a secret" in said and "****@index.invalid" in said


def staged(machine, venv, change):
    """A line that makes of the environment what `change` makes of a copy."""
    copy = shutil.copytree(venv, machine.root / "copy", symlinks=True)
    old = {path.name: path.stat().st_mtime_ns for path in (copy / SITE).iterdir()}
    time.sleep(0.02)
    change(copy)
    new = {path.name: path.stat().st_mtime_ns for path in (copy / SITE).iterdir()}
    gone = " ".join(name for name in old if old[name] != new.get(name))
    come = " ".join(f"{copy / SITE}/{name}" for name in new if new[name] != old.get(name))
    moves = f"cd {venv / SITE} && rm -rf {gone} && mv {come} . && rm -r {copy}"
    return [script(machine.root / "staged/pip", moves), "install", "--python", venv]


def test_run_reports_only_what_the_line_has_done(machine, venv):
    machine.gpus("9.0")
    install_extension(venv, "works")
    install_extension(venv, "broken_before", uses=["gone"])

    def after(change):
        return dict(watched(machine, *staged(machine, venv, change)))

    assert after(lambda copy: record(copy / SITE, "plain", "1", [])) == {}
    assert "9.0" in after(lambda copy: install_extension(copy, "new", gpu=fatbin("80"))).pop("new")
    broken = after(lambda copy: install_torch(copy, "2.8.0"))
    assert sorted(broken) == ["broken-before", "new", "works"] and "2.8.0" in broken["works"]


def test_run_checks_an_environment_that_the_line_makes(machine, venv):
    install_extension(venv, uses=["gone"])
    write(machine.work / "pyproject.toml", "")
    uv = script(machine.root / "staged/uv", f'[ "$1" != sync ] || cp -a {venv} .venv')
    ((name, said),) = watched(machine, uv, "sync", VIRTUAL_ENV=None)
    assert name == "ext" and "does not load" in said
