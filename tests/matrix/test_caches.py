"""A compiler cache, behind the shim or in front of it, never returns a stale object."""

import json
import socket

import pytest
from machine import HALF_MACROS, PYTHON, ROOT, script, wait_until, write
from real_machine import images, stored

COMPILE = "nvcc -gencode arch=compute_80,code=sm_80 -gencode arch=compute_90,code=sm_90 -c hello.cu -o hello.o"


def is_listening(port):
    with socket.socket() as client:
        return client.connect_ex(("127.0.0.1", port)) == 0


@pytest.fixture(autouse=True)
def caches(real):
    real.hello()
    real.tool("ccache", "caches")
    real.tool("sccache", "caches")
    # Debian's sccache, unlike later ones, caches the whole nvcc call.
    script(real.bin / "old-sccache", f'exec {stored("debian-sccache")}/usr/bin/sccache "$@"')
    real.env["SCCACHE_SERVER_UDS"] = "\\x00" + str(real.root)[-60:]
    with socket.create_server(("127.0.0.1", 0)) as free:
        real.env["SCCACHE_SERVER_PORT"] = port = free.getsockname()[1]
    # Left to start its own server, the old client can miss the word that it is up.
    real.run("old-sccache", SCCACHE_START_SERVER=1)
    wait_until(lambda: is_listening(port))
    yield
    real.run("old-sccache", "--stop-server", status=None)
    real.run("sccache", "--stop-server", status=None)


def hits(real, cache="ccache"):
    if cache != "ccache":
        report = json.loads(real.run(cache, "--show-stats", "--stats-format=json").stdout)
        return sum(report["stats"]["cache_hits"]["counts"].values())
    counters = dict(
        line.split("\t") for line in real.run("ccache", "--print-stats").stdout.splitlines()
    )
    return int(counters["direct_cache_hit"]) + int(counters["preprocessed_cache_hit"])


def follows_the_settings(real, code, cache="ccache"):
    """The third compile is the first again, and must come from the cache."""
    for arch, is_hit in [("8.0", False), ("9.0", False), ("8.0", True)]:
        real.rc(f"arch = {arch}")
        before = hits(real, cache)
        real.sh(code)
        assert hits(real, cache) > before or not is_hit
        assert images(real.work / "hello.o") == {"sm_" + arch.replace(".", "")}
        (real.work / "hello.o").unlink()


@pytest.mark.parametrize("cache", ["ccache", "sccache"])
def test_behind_the_shim(real, cache):
    real.env["NVCC_SHIM_LAUNCHER"] = cache
    follows_the_settings(real, COMPILE, cache)


@pytest.mark.parametrize("cache", ["ccache", "sccache"])
def test_a_launcher_keeps_the_half_macro_retry(real, cache):
    source = ROOT / "tests/real/extension/needs_no_macros.cu"
    words = [*HALF_MACROS, "-arch=sm_80", "-c", source, "-o", "a.o"]
    assert "dropped -D__CUDA_NO_" in real.nvcc(*words, NVCC_SHIM_LAUNCHER=cache).stderr
    assert "sm_80" in images(real.work / "a.o")


@pytest.mark.parametrize("cache", ["ccache", "sccache"])
def test_in_front_under_run(real, cache):
    follows_the_settings(real, f"nvcc-shim run -- {cache} {COMPILE}", cache)


@pytest.mark.parametrize(
    "command",
    ["sccache", "old-sccache", ". ./exports; old-sccache", ". ./exports; ccache"],
)
def test_in_front_a_later_change_of_settings_is_seen(real, command):
    write(real.work / "exports", real.shim("env").stdout)
    # The preprocessed source does not change with these flags.
    for flag in ("-O0", "-ffunction-sections", "-O0"):
        real.shim("trust", real.rc(f"add = -Xcompiler {flag}"))
        real.sh(f"{command} {COMPILE}")
        sections = real.run("readelf", "-SW", "hello.o").stdout
        assert (".text.main" in sections) == ("sections" in flag)
    assert hits(real, command.split()[-1])


@pytest.mark.parametrize("change", ["NVCC_CCBIN", "options file", "--compiler-options"])
def test_behind_the_shim_what_ccache_would_overlook_is_in_the_key(real, change):
    objects = set()
    for compiler, flag in [("g++", "-O0"), ("g++-11", "-ffunction-sections")]:
        write(real.work / "flags", f"-Xcompiler {flag if change == 'options file' else '-O0'}")
        ccbin = compiler if change == "NVCC_CCBIN" else None
        more = f"{change} {flag}" if change.startswith("--") else "--options-file=flags"
        real.sh(f"{COMPILE} {more}", NVCC_SHIM_LAUNCHER="ccache", NVCC_CCBIN=ccbin)
        objects.add(real.run("readelf", "-SW", "-p.comment", "hello.o").stdout)
    assert len(objects) == 2 and hits(real) == 0


@pytest.mark.parametrize("cache", ["sccache", "old-sccache"])
def test_in_front_the_settings_where_python_started_apply(real, cache):
    started = real.rc("arch = 9.0", real.root / "started").parent
    real.run("sccache", "--start-server")
    code = (
        f"import subprocess; subprocess.check_call('{cache} {COMPILE}', shell=True, cwd='../work')"
    )
    real.run(PYTHON, "-c", code, cwd=started)
    assert images(real.work / "hello.o") == {"sm_90"}


def test_a_folder_of_links_on_both_sides_and_a_launcher_do_not_loop(real):
    links = real.root / "links"
    links.mkdir()
    (links / "nvcc").symlink_to(stored("caches") / "bin/ccache")
    real.next_on_path(links)
    real.env["NVCC_SHIM_LAUNCHER"] = "ccache"
    follows_the_settings(real, f'eval "$(nvcc-shim env)"; PATH={links}:$PATH {COMPILE}')


def release_of(real):
    real.run("nvcc", "hello.o", "-o", "hello")
    return real.run("./hello").stdout.split()[0]


def test_in_front_by_path_alone_a_new_pin_is_never_stale(real):
    real.install("12.6")
    for pin, number, is_hit in [("12.6", "12060", 0), ("13.0", "13000", 0), ("12.6", "12060", 1)]:
        real.rc(f"cuda = {pin}")
        real.sh("ccache nvcc -arch=sm_80 -c hello.cu -o hello.o")
        assert (release_of(real), hits(real)) == (number, is_hit)


def test_in_front_the_depend_mode_is_refused_with_a_fix(real):
    compile_it = "ccache nvcc -arch=sm_80 -MD -MF hello.d -c hello.cu -o hello.o"
    fix = real.sh(compile_it, status=1, CCACHE_DEPEND=1).stderr.split("fix:")[1].splitlines()[0]
    real.sh(f"{fix}; {compile_it}", CCACHE_DEPEND=1)
    real.sh(f"nvcc-shim run -- {compile_it}", CCACHE_DEPEND=1)
    assert "sm_80" in images(real.work / "hello.o")


def test_a_second_pip_install_hits_although_it_builds_in_a_new_folder(real):
    real.install("12.6")
    venv, url = real.torch_venv(), f"git+file://{real.project(git=True)}"
    for expected in (0, 2):
        real.pip(venv, url, before=["nvcc-shim", "run", "--"], NVCC_SHIM_LAUNCHER="ccache")
        assert hits(real) == expected
    assert real.built_with(venv) == "12.6"
