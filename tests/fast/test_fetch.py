import json
import os
import pty
import shutil
import signal
import tarfile
import threading
from http import HTTPStatus

import pytest
from machine import SITE, quote, script, torch_include, wait_until, write
from mirror import PLATFORMS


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


def test_completing_a_minimal_toolkit_keeps_the_paths_that_builds_name(machine, mirror):
    def cuda_root():
        return machine.shim("run", "--", "sh", "-c", 'printf %s "$CUDA_HOME"').stdout

    machine.shim("fetch", "--minimal", "12.6")
    assert len(mirror.downloads()) == 3 and "lacks cusparse.h" in machine.shim("list").stdout
    view, minimal = cuda_root(), machine.compile().root
    machine.shim("fetch", "12.6")
    assert "lacks" not in machine.shim("list").stdout and usable(machine) == ["12.6"]
    assert cuda_root() != view and (machine.compile().root / "include/cusparse.h").exists()
    machine.shim("fetch", "--minimal", "12.6")
    machine.run(f"{view}/bin/nvcc", "-c", "a.cu")
    assert machine.calls()[-1].root == minimal and len(stored(machine)) == 2
    machine.shim("remove", "12.6")
    assert stored(machine) == [] and not os.path.exists(view)


def torch_with_wheels(machine, *headers, name="venv"):
    site = machine.venv(name, cuda="12.6") / SITE
    for header in headers:
        write(site / "nvidia/wheel/include" / header, "")
    return site / "torch"


def fetched_components(mirror):
    return {path.split("/")[1] for path in mirror.downloads()}


def test_a_build_gets_only_what_its_pytorchs_wheels_lack(machine, mirror):
    torch = torch_with_wheels(machine, "cublas_v2.h", "cusparse.h", "cusolverDn.h", "nvtx3/a.h")
    fetch = ["fetch", "--for-build", "--yes", "12.6", "--torch"]
    closing = machine.shim(*fetch, torch).stderr.splitlines()[-1]
    assert fetched_components(mirror) == {"cuda_nvcc", "cuda_cudart", "cuda_cccl"}
    assert "not to be had there: " in closing and "cuRAND" in closing and "NVTX" not in closing
    assert machine.shim(*fetch, torch).stderr == "" and len(mirror.downloads()) == 3
    assert machine.shim("log").stdout.count("installed CUDA 12.6") == 1
    assert not (machine.door / "include").exists()

    machine.shim(*fetch, torch_with_wheels(machine, "cusparse.h", "cusolverDn.h", name="other"))
    assert fetched_components(mirror) == {"cuda_nvcc", "cuda_cudart", "cuda_cccl", "libcublas"}
    assert machine.shim(*fetch, torch).stderr == ""


def test_a_build_without_pytorch_gets_the_libraries_too_but_no_gcc(machine, mirror):
    machine.only_fake_compilers()
    machine.shim("fetch", "--yes", "--for-build", "12.6")
    assert len(mirror.downloads()) == 6 and len(stored(machine)) == 1


@pytest.mark.parametrize(("options", "downloads"), [(["--minimal"], 9), ([], 6)])
def test_a_toolkit_with_no_record_is_known_by_its_files(machine, mirror, options, downloads):
    machine.shim("fetch", *options, "12.6")
    (machine.state / "toolkits/cuda-12.6/nvcc-shim-parts").unlink()
    machine.shim("fetch", "12.6")
    assert len(mirror.downloads()) == downloads


def test_a_manifest_that_comes_at_the_second_try_is_read(machine, mirror):
    mirror.on_request = lambda path: (
        path.endswith(".json")
        and mirror.requests.count(path) == 1
        and HTTPStatus.SERVICE_UNAVAILABLE
    )
    assert "curl" not in machine.shim("fetch", "12.6").stderr
    assert mirror.requests.count("/redistrib_12.6.1.json") == 2 and usable(machine) == ["12.6"]


def test_a_release_older_than_conda_forge_has_a_fix_that_works(machine, mirror):
    mirror.publish_fake(machine, "11.7")
    machine.compiler("g++-11", 11)
    said = machine.shim("fetch", "11.7", "--source", "conda", status=1).stderr
    assert "conda-forge starts at 12.0" in said
    machine.sh(said.split("fix:")[1])
    assert usable(machine) == ["11.7"]


@pytest.mark.parametrize("words", [["--source", "conda,apt"], ["--source", ","], ["--gcc", "x"]])
def test_a_bad_option_is_a_usage_error(machine, mirror, words):
    assert "fix:" in machine.shim("fetch", *words, "12.6", status=2).stderr
    assert mirror.requests == []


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
    for platform in PLATFORMS:
        manifest["libcublas"][platform][key] = value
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
    assert stored(machine) == list(machine.state.glob("**/views/cuda-12.6*")) == []


def fake_conda(machine, template, packages, lacking="nothing"):
    """Its plan has `packages`, a megabyte each, unless it is asked for `lacking`."""
    rows = [
        {"name": name, "version": version, "build_string": "h0", "size": 10**6, "license": "Terms"}
        for name, version in packages.items()
    ]
    unsolvable = {"solver_problems": [], "message": f"a long dump about {lacking}"}
    script(
        machine.bin / "micromamba",
        '[ "$1" != config ] || { [ "$2" != "${FAKE_VERB-}" ] || echo "$FAKE_CHANNELS"; exit; }\n'
        f'echo "$*" >>{quote(machine.root / "conda")}; echo chatter >&2\n'
        f'case "$*" in *{lacking}*) echo {quote(json.dumps(unsolvable))}; exit 1 ;;\n'
        f"*--dry-run*) echo {quote(json.dumps({'actions': {'LINK': rows, 'FETCH': rows}}))} ;;\n"
        f'*) cp -r {quote(template)} "$4"; eval "${{FAKE_CONDA-}}" ;; esac',
    )
    machine.env["NVCC_SHIM_SOURCE"] = "conda"
    return machine.root / "conda"


def test_conda_is_asked_again_without_a_part_that_it_lacks(machine):
    template = machine.toolkit("12.4", machine.root / "template")
    asked = fake_conda(
        machine, template, {"cuda-version": "12.4", "libcublas": "1"}, "cuda-nvml-dev"
    )
    said = machine.shim("fetch", "12").stderr
    assert "CUDA 12.4 from conda-forge: 2 MB" in said and "chatter" not in said
    assert "NVML" in said.split("not to be had there:")[1] and usable(machine) == ["12.4"]
    assert asked.read_text().endswith(
        "--override-channels --channel conda-forge --no-deps cuda-version ==12.4 h0 libcublas ==1 h0\n"
    )


@pytest.mark.parametrize("has_wheels", [False, True])
def test_a_build_gets_headers_from_conda_without_their_libraries(machine, has_wheels):
    template = machine.toolkit("12.6", machine.root / "template")
    libraries = write(template / "targets/any/lib/stubs/libcurand.so", "").parent.parent
    (libraries / "libcurand.so").symlink_to("libcurand.so.10")
    asked = fake_conda(machine, template, {"libcurand": "10", "libcurand-dev": "10"})
    headers = ["cublas_v2.h", "cusparse.h", "cusolverDn.h"] if has_wheels else []
    torch = torch_with_wheels(machine, *headers)
    assert ": 1 MB" in machine.shim("fetch", "--for-build", "--torch", torch, "12.6").stderr
    assert asked.read_text().endswith("--no-deps libcurand-dev ==10 h0\n")
    assert ("libcublas-dev" in asked.read_text()) != has_wheels
    # conda's PyTorch has the library to load; beside the wheels nothing has.
    left = list(machine.state.glob("toolkits/*/targets/any/lib/**/libcurand.so"))
    assert [path.exists() for path in left] == ([] if has_wheels else [True, True])


@pytest.mark.parametrize("verb", ["list", "--show"])
def test_conda_keeps_the_mirror_among_its_channels(machine, verb):
    asked = fake_conda(machine, machine.toolkit("12.4", machine.root / "template"), {})
    channels = json.dumps({"channels": ["defaults", "https://mirror.invalid/conda-forge/"]})
    machine.shim("fetch", "12.4", FAKE_VERB=verb, FAKE_CHANNELS=channels)
    assert asked.read_text().count("--channel https://mirror.invalid/conda-forge/ ") == 2


def test_a_terminal_shows_the_share_of_what_was_announced_however_much_is_unpacked(machine):
    fake_conda(
        machine, machine.toolkit("12.4", machine.root / "template"), dict.fromkeys("abc", "1")
    )
    unpacks = 'cd "$CONDA_PKGS_DIRS"; mkdir a-1-h0; head -c 9M /dev/zero >a-1-h0/big; sleep 2'
    terminal, own_end = pty.openpty()
    machine.shim("fetch", "--yes", "12.4", options={"stderr": own_end}, FAKE_CONDA=unpacks)
    assert b"1 of 3 MB, about " in os.read(terminal, 4096)


def test_conda_is_tried_when_mamba_fails(machine):
    fake_conda(machine, machine.toolkit("12.4", machine.root / "template"), {})
    (machine.bin / "micromamba").rename(machine.bin / "conda")
    script(machine.bin / "mamba", "echo 'critical libmamba Could not read the index' >&2; exit 1")
    machine.shim("fetch", "12.4")
    assert usable(machine) == ["12.4"]


def test_a_conda_that_fails_leaves_nothing(machine):
    template = machine.toolkit("12.4", machine.root / "template")
    fake_conda(machine, template, {}, "cuda-version=12.3")
    said = machine.shim("fetch", "12.3", status=1).stderr
    assert "conda-forge has no CUDA 12.3" in said and "dump" not in said
    cut_off = "echo connection lost >&2; exit 1"
    assert "connection lost" in machine.shim("fetch", "12.4", status=1, FAKE_CONDA=cut_off).stderr
    gone = """echo '{"exception_name": "FileNotFoundError", "message": "cache gone"}'; exit 1"""
    script(machine.root / "broken/micromamba", gone)
    path = f"{machine.root}/broken:{machine.env['PATH']}"
    assert "cache gone" in machine.shim("fetch", "12.4", status=1, PATH=path).stderr
    assert "no nvcc of that release" in machine.shim("fetch", "12.5", status=1).stderr
    shutil.rmtree(template / "nvvm")
    assert "no cicc" in machine.shim("fetch", "12.4", status=1).stderr
    assert usable(machine) == stored(machine) == []


def test_uv_brings_a_release_that_only_pypi_has(machine):
    machine.only_fake_compilers()
    venv, wheels = machine.venv(cuda="13.3", activate=True), machine.root / "wheels"
    machine.toolkit("13.3", wheels / "nvidia/cu13", lib="lib")
    write(wheels / "cuda_toolkit-13.3.1.dist-info/METADATA", "")
    script(
        machine.bin / "uv",
        f'echo "$*" >>{quote(machine.root / "uv")}; echo chatter\n'
        f'mkdir -p "$9"; cp -r {quote(wheels)}/* "$9"',
    )
    fake_conda(machine, wheels, {}, "cuda-version=13")
    before = set(venv.rglob("*"))
    said = machine.shim("fetch", "--for-build", "--minimal", "--source=conda,pypi", "13").stderr
    assert "CUDA 13.3 from PyPI: about" in said and "chatter" not in said
    asked = (machine.root / "uv").read_text()
    assert f"pip install --python {venv}/bin/python" in asked
    assert asked.endswith(" cuda-toolkit[nvcc,crt,nvvm,cudart,cccl]==13.3.*\n")
    assert usable(machine) == ["13.3"] and set(venv.rglob("*")) == before


def test_with_no_client_at_all_each_source_says_why(machine):
    machine.only_fake_compilers()
    said = machine.shim("fetch", "--source=conda,pypi,nvidia", "13.0", status=1).stderr
    assert said.count("neither pip nor uv") == 2 and "no manifest of CUDA 13.0" in said


@pytest.mark.native  # under qemu, posix_spawn cannot say that a script has no #! line
def test_the_nearest_lower_gcc_is_published_under_its_own_number(machine):
    template = machine.root / "gcc"
    machine.compiler("any-conda-linux-gnu-g++", 14, template / "bin")
    packages = {"gxx_impl_linux-64": "14.3.0", "gxx_impl_linux-aarch64": "14.3.0"}
    asked = fake_conda(machine, template, packages)
    broken = 'echo "echo no linker; exit 1" >"$4"/bin/any-conda-linux-gnu-g++'
    said = machine.shim("fetch", "--for-build", "--gcc=15", status=1, FAKE_CONDA=broken).stderr
    assert "does not work here: no linker" in said and stored(machine) == []
    for _ in range(2):
        machine.shim("fetch", "--for-build", "--gcc=15")
    assert "<16 sysroot_" in asked.read_text() and len(stored(machine)) == 1
    assert os.listdir(machine.state / "compilers") == ["gcc-14"]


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
