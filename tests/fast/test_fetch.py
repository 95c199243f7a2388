import json
import os
import pty
import shutil
import signal
import tarfile
import threading

import pytest
from machine import script, torch_include, wait_until, write


@pytest.fixture(autouse=True)
def published(machine, mirror):
    machine.env["NVCC_SHIM_MIRROR"] = mirror.url
    mirror.publish_fake(machine, "12.6")


def usable(machine):
    return [t["version"] for t in machine.json("list")["toolkits"] if not t["skipped"]]


def stored(machine):
    return [path for path in machine.state.glob("store/*") if path.name != "downloads"]


def test_it_says_what_it_will_do_then_brings_pytorchs_toolkit_once(machine, mirror):
    mirror.publish_fake(machine, "12.6", patch=10)
    mirror.publish_fake(machine, "12.8")
    venv = machine.venv(cuda="12.6", activate=True)
    said = machine.shim("fetch").stderr
    assert "will download CUDA 12.6" in said and "1 MB" in said
    assert said.index("EULA") < said.index("[1/6]") and all(
        "12.6.10" in p for p in mirror.downloads()
    )
    root = machine.compile(torch_include(venv), f"-I{machine.door}/include").root
    assert (root / "lib64/libcudart.so.12").exists() and len(list(root.glob("LICENSE.*"))) == 6
    assert "fetched already" in machine.shim("fetch", "12").stderr and len(mirror.downloads()) == 6
    assert list(machine.state.glob("store/*")) == [root]


def test_minimal_leaves_out_the_libraries_and_can_be_completed(machine, mirror):
    machine.shim("fetch", "--minimal", "12.6")
    assert len(mirror.downloads()) == 3 and "lacks cusparse.h" in machine.shim("list").stdout
    machine.shim("fetch", "12.6")
    assert "lacks" not in machine.shim("list").stdout and len(stored(machine)) == 2


def test_a_mirror_needs_no_index(machine, mirror):
    write(mirror.folder / "index.html", "")
    machine.shim("fetch", "12.6")
    assert "12.4" in machine.shim("fetch", "12.4", status=1).stderr and usable(machine) == ["12.6"]


def test_a_proxy_is_honoured(machine, mirror):
    machine.shim("fetch", "12.6", http_proxy=mirror.url)
    assert all(request.startswith(mirror.url) for request in mirror.requests)


@pytest.mark.parametrize(("answer", "status"), [(b"n\n", 1), (b"\n", 0)])
def test_on_a_terminal_it_asks_first(machine, mirror, answer, status):
    terminal, own_end = pty.openpty()
    os.write(terminal, answer)
    machine.shim("fetch", "12.6", status=status, options={"stdin": own_end, "stderr": own_end})
    assert b"Go on?" in os.read(terminal, 4096) and bool(mirror.downloads()) == (status == 0)


def test_a_wrong_checksum_installs_nothing_and_a_second_run_finishes(machine, mirror):
    (archive,) = mirror.folder.glob("libcusolver/*/*")
    good = archive.read_bytes()
    archive.write_bytes(good[:-1] + b"x")
    assert "checksum" in machine.shim("fetch", "12.6", status=1).stderr
    assert usable(machine) == stored(machine) == []
    archive.write_bytes(good)
    machine.shim("fetch", "12.6")
    assert usable(machine) == ["12.6"] and len(mirror.downloads()) == 7


@pytest.mark.parametrize("number", [signal.SIGTERM, signal.SIGKILL])
def test_an_interrupted_fetch_cannot_be_selected_and_goes_on(machine, mirror, number):
    release = threading.Event()
    mirror.on_request = lambda path: "cusolver" in path and release.wait(60)
    fetch = machine.start("nvcc-shim", "fetch", "12.6")
    wait_until(lambda: len(mirror.downloads()) == 6)
    assert usable(machine) == []
    fetch.send_signal(number)
    fetch.communicate(timeout=30)
    release.set()
    assert usable(machine) == []
    machine.shim("fetch", "12.6")
    assert (
        usable(machine) == ["12.6"] and len(stored(machine)) == 1 and len(mirror.downloads()) == 7
    )


def member(name, kind=tarfile.REGTYPE, target=""):
    info = tarfile.TarInfo(name)
    info.type, info.linkname = kind, str(target)
    return info


@pytest.mark.parametrize(
    "members",
    [
        lambda out: [member("{top}/" + "../" * 20 + f"{out}/escaped")],
        lambda out: [member(f"{out}/escaped")],
        lambda out: [member("{top}/out", tarfile.SYMTYPE, out), member("{top}/out/escaped")],
        lambda out: [member("{top}/up", tarfile.SYMTYPE, "../..")],
        lambda out: [
            member("{top}/a", tarfile.SYMTYPE, "."),
            member("{top}/b", tarfile.SYMTYPE, "a/.."),
        ],
        lambda out: [member("{top}/hard", tarfile.LNKTYPE, out / "kept")],
        lambda out: [member("{top}/pipe", tarfile.FIFOTYPE)],
        lambda out: [member("second-top/file")],
    ],
)
def test_members_that_leave_the_folder_are_refused(machine, mirror, members):
    outside = write(machine.root / "outside/kept", "").parent
    mirror.publish_fake(machine, "12.6", extra_members=members(outside))
    machine.shim("fetch", "12.6", status=1)
    assert os.listdir(outside) == ["kept"] and usable(machine) == stored(machine) == []


@pytest.mark.parametrize(
    ("key", "value"),
    [
        ("relative_path", "../x.tar.xz"),
        ("relative_path", "-o.tar"),
        ("sha256", ""),
        ("size", "big"),
    ],
)
def test_a_bad_manifest_is_refused_before_any_download(machine, mirror, key, value):
    path = mirror.folder / "redistrib_12.6.1.json"
    manifest = json.loads(path.read_text())
    manifest["libcublas"]["linux-x86_64"][key] = value
    path.write_text(json.dumps(manifest))
    assert (
        "libcublas" in machine.shim("fetch", "12.6", status=1).stderr and mirror.downloads() == []
    )


def test_many_compiles_under_auto_cause_one_download(machine, mirror):
    include = torch_include(machine.venv(cuda="12.6"))
    compiles = [machine.start("nvcc", include, NVCC_SHIM_FETCH="auto") for _ in range(12)]
    assert [(process.communicate()[0], process.returncode) for process in compiles] == [
        ("", 0)
    ] * 12
    assert len(mirror.downloads()) == 6 and len(machine.calls()) == 12


def test_remove_touches_only_what_fetch_installed(machine):
    own = machine.toolkit("12.1", machine.state / "toolkits/cuda-12.1")
    (machine.state / "toolkits/cuda-13.0").symlink_to(machine.toolkit("13.0"))
    machine.shim("fetch", "12.6")
    machine.shim("env", "--cuda", "12.6")
    for version in ("12.1", "13.0", "11.8"):
        assert "nothing else is ever removed" in machine.shim("remove", version, status=1).stderr
    machine.shim("remove", "../store", status=2)
    machine.shim("remove", "12.6")
    assert sorted(usable(machine)) == ["12.1", "13.0"] and own.exists()
    assert stored(machine) == list(machine.state.glob("views/cuda-12.6*")) == []


def test_conda_forge_is_the_source_when_conda_is_there(machine):
    machine.conda(machine.toolkit("12.4", machine.root / "template"))
    assert "from conda-forge: 5 MB" in machine.shim("fetch", "12.4", NVCC_SHIM_MIRROR=None).stderr
    assert "--override-channels --channel conda-forge" in (machine.root / "conda").read_text()
    assert usable(machine) == ["12.4"]
    shutil.rmtree(machine.root / "template/nvvm")
    assert "no cicc" in machine.shim("fetch", "--source=conda", "12.5", status=1).stderr
    script(machine.bin / "micromamba", 'echo \'{"message": "no route"}\'; exit 1')
    assert "no route" in machine.shim("fetch", "--source=conda", "12.5", status=1).stderr
    assert usable(machine) == ["12.4"] and len(stored(machine)) == 1


def test_it_brings_a_compiler_when_none_suits(machine):
    machine.only_fake_compilers()
    machine.compiler("gcc", 15)
    assert "no micromamba" in machine.shim("fetch", "12.6", status=1).stderr
    machine.conda(
        machine.compiler("x86_64-conda-linux-gnu-g++", 13, machine.root / "gcc/bin").parent.parent
    )
    machine.shim("fetch", "12.6")
    assert machine.compile().args[-1].endswith("gcc-13/bin/x86_64-conda-linux-gnu-g++")
    machine.shim("remove", "gcc-13")
    assert "install g++-13" in machine.compile().stderr


@pytest.mark.parametrize(("nvvm", "is_mixed"), [("13.5", True), ("13.0", False)])
def test_wheels_whose_nvvm_is_newer_than_their_nvcc_are_skipped(machine, nvvm, is_mixed):
    root = machine.toolkit("13.0")
    machine.shim("list")
    script(root / "nvvm/bin/cicc", f"# \0Cuda compilation tools, release {nvvm}, V{nvvm}.79\0")
    said = machine.shim("list").stdout
    assert ("it is mixed: nvcc is 13.0 but cicc (nvvm) is 13.5" in said) == is_mixed
    assert usable(machine) == ([] if is_mixed else ["13.0"])
