"""Under any fault the result is a right compile or a clear error."""

import os
import pty
import random
import shutil
import signal
import subprocess
import time
from pathlib import Path

import pytest
from machine import HALF_MACROS, PYTHON, Machine, quote, script, torch_include, wait_until, write
from mounts import in_namespace, on_small_disk

WAITING_AND_EXEC = pytest.mark.parametrize("macros", [HALF_MACROS, []], ids=["waiting", "exec"])
SLEEP = "echo $$ >pid.new; mv pid.new pid; exec sleep 600"


@pytest.fixture
def build(machine):
    """Arguments that need 12.6 and a repair, and a check of the latest compile."""
    machine.toolkit("13.0", on_path=True)
    right = machine.toolkit("12.6")
    args = [torch_include(machine.venv(cuda="12.6")), "-arch=sm_35"]

    def check(**how):
        call = machine.compile(*args, **how)
        assert (call.root, call.args[-1]) == (right, "-arch=sm_50")

    check.args = args
    return check


def is_running(pid):
    try:
        return Path(f"/proc/{pid}/stat").read_text().split(") ")[1][0] != "Z"
    except OSError:
        return False


def compiler_pid(machine):
    wait_until((machine.work / "pid").exists)
    return int((machine.work / "pid").read_text())


def test_64_first_calls_at_once(machine, build):
    calls = [machine.start("nvcc", *build.args) for _ in range(56)]
    views = [
        machine.start("nvcc-shim", "run", "--cuda=12.6", "nvcc", *build.args) for _ in range(8)
    ]
    assert [(process.communicate(), process.returncode)[1] for process in calls + views] == [0] * 64
    assert {(call.root.name, call.args[-1]) for call in machine.calls()} == {
        ("cuda-12.6", "-arch=sm_50")
    }
    assert len(list(machine.state.glob("**/views/*"))) == 1 and not list(
        machine.state.rglob(".partial*")
    )


@pytest.mark.native
def test_kill_9_at_any_moment_leaves_nothing_that_misleads_or_stays(machine, build):
    run = ["nvcc-shim", "run", "--cuda=12.6", "--", "nvcc", *build.args]
    started = time.monotonic()
    machine.run(*run)
    whole, moments = time.monotonic() - started, random.Random(1)
    for _ in range(25):
        shutil.rmtree(machine.state)
        victim = machine.start(*run)
        time.sleep(moments.uniform(0, whole))
        victim.kill()
        victim.communicate()
        machine.run(*run)
        assert machine.calls()[-1].args[-1] == "-arch=sm_50"
        assert not list(machine.state.rglob(".partial*"))


def test_a_damaged_cache_is_rebuilt(machine, build):
    noise = random.Random(2)
    for damage in (lambda b: b[: len(b) // 2], lambda b: b"", lambda b: noise.randbytes(len(b)),
                   lambda b: b.replace(b"50 52", b"35 52")):  # fmt: skip
        build()
        for record in machine.state.glob("cache/*/*"):
            record.write_bytes(damage(record.read_bytes()))
    build()


@pytest.mark.parametrize("home", [None, "/proc/no-such-home", "relative"])
def test_without_a_writable_home_compiles_go_on_and_views_name_the_fix(machine, build, home):
    machine.env |= {"HOME": home, "NVCC_SHIM_HOME": None}
    build()
    assert "export NVCC_SHIM_HOME" in machine.shim("env", status=1).stderr
    assert list(machine.work.iterdir()) == []


def test_a_full_disk(machine, build):
    machine.state.mkdir()
    fill = f"mount -t tmpfs -o size=4k none {machine.state} && head -c 4096 /dev/zero >{machine.state}/full"
    rc = "echo 'add = -g' >.nvccrc"
    result = in_namespace(
        machine,
        f"{rc} && {fill}",
        f"nvcc {' '.join(build.args)} && ! nvcc-shim env && find {machine.state} -name '.partial*'",
    )
    assert machine.calls()[-1].args[-2:] == ["-arch=sm_50", "-g"]
    assert "No space left" in result.stderr and result.stdout == ""


@pytest.mark.parametrize(
    ("room", "error"),
    [
        ("0", "never reached"),
        ("1M", "a.ii(7): error: expected a declaration"),
        ("30M", "a.h(7): catastrophic error: error while writing: Disk quota exceeded"),
    ],
)
def test_a_trial_on_a_full_disk_gives_the_cause_and_is_not_remembered(machine, room, error):
    machine.toolkit("12.6")
    machine.compiler("g++-11", 11)
    trial = quote(f"echo '{error}'; exit 1")
    command = f"FAKE_TRIAL={trial} nvcc -c a.cu && rm $FILLER && nvcc -c b.cu"
    said = on_small_disk(machine, machine.state, "32M", command, room).stderr
    assert ("Disk quota exceeded" if room == "30M" else "No space left") in said
    assert said.count("cannot write a trial") == 1 and "cannot compile" not in said
    assert [call.args for call in machine.calls()] == [["-c", "a.cu"], ["-c", "b.cu"]]
    assert "nvcc-shim-trial.cu" in machine.probes()[-1]


def test_a_toolkit_that_cannot_write_its_temporary_file_is_asked_again(machine, build):
    nvcc = machine.toolkits / "cuda-12.6/bin/nvcc"
    fails = 'echo "nvcc fatal : Could not open output file"; exit 1'
    script(
        nvcc, f'[ $1 = --version ] || [ ! -e "${{FILLER-}}" ] || {{ {fails}; }}\n{nvcc.read_text()}'
    )
    said = on_small_disk(machine, machine.root / "tmp", "4k", f"! nvcc {build.args[0]}").stderr
    assert f"{machine.root}/tmp: No space left" in said
    assert machine.compile(build.args[0], "-arch=sm_90a").args[-1] == "-arch=sm_90a"


def test_a_compiler_that_cannot_write_is_not_replaced(machine, build):
    machine.compiler("g++-11", 11)
    script(machine.bin / "gcc", "echo 'cc1plus: fatal error: Disk quota exceeded'; exit 1")
    call = machine.compile(*build.args, "a.cu")
    assert "-ccbin" not in call.args and "Disk quota exceeded" in call.stderr
    assert not any(
        b"none" in path.read_bytes() for path in machine.state.glob("cache/*/compiler-*")
    )


@pytest.mark.parametrize("command", ["env", "doctor", "fetch 12.4"])
def test_whenever_the_disk_fills_a_command_names_that_and_works_later(machine, mirror, command):
    machine.toolkit("12.6")
    mirror.publish_fake(machine, "12.4")
    machine.env["NVCC_SHIM_MIRROR"] = mirror.url
    inodes = f"mount -t tmpfs -o nr_inodes=$n none {machine.state}"
    again = (
        f"mount -o remount,nr_inodes=9999 {machine.state} && nvcc-shim {command} >/dev/null 2>&1"
    )
    machine.state.mkdir()
    attempt = (
        f"{inodes} && {{ nvcc-shim {command} 2>&1 && echo passed; {again}; }} || exit; echo ==="
    )
    result = in_namespace(machine, "true", f"for n in 1 3 6 10 15 22 40 80; do {attempt}; done")
    failures = [said for said in result.stdout.split("===")[:-1] if not said.endswith("passed\n")]
    assert len(failures) > 2 and "No such file" not in result.stdout, failures
    assert all("No space left" in said for said in failures), failures


def test_without_proc(machine, build):
    machine.env["ASAN_OPTIONS"] = "detect_leaks=0"  # the leak check itself needs /proc
    in_namespace(
        machine,
        "mount -t tmpfs none /proc",
        f"nvcc-shim run --cuda 12.6 nvcc {' '.join(build.args)}",
    )
    assert machine.calls()[-1].args[-1] == "-arch=sm_50"


def test_an_empty_environment(machine, build):
    machine.rc(f"search = {machine.toolkits}")
    machine.env = {"NVCC_SHIM_TRUST": machine.root}
    build()


def test_a_deleted_working_folder(machine, build):
    machine.sh(
        f"mkdir gone; cd gone; rmdir ../gone; nvcc {' '.join(build.args)} a.cu && nvcc-shim list"
    )
    assert machine.calls()[-1].args[1] == "-arch=sm_50"


def test_closed_standard_streams(machine, build):
    machine.sh(f"nvcc {' '.join(HALF_MACROS + build.args)} <&- >&- 2>&-")
    assert machine.calls()[-1].args[-1] == "-arch=sm_50"


def test_paths_with_spaces_quotes_and_letters_beyond_ascii(tmp_path, sanitized_door):
    machine = Machine(tmp_path / "a b 'c' \"d\" é世 $x [*]", sanitized_door)
    root = machine.toolkit("12.6")
    machine.toolkit("13.0")
    venv = machine.venv(cuda="12.6")
    write(machine.work / "setup.py", "import subprocess; subprocess.check_call(['nvcc', '-V'])")
    assert "release 12.6" in machine.run(venv / "bin/python", "setup.py").stdout
    assert machine.compile(torch_include(venv), f"-I{machine.door}/include").root == root
    machine.shim("run", "--cuda", root, "--", "nvcc", "-c")
    assert str(root) in [toolkit["root"] for toolkit in machine.json("list")["toolkits"]]


def test_a_toolkit_upgraded_or_deleted_in_place(machine, build):
    build()
    root = machine.toolkits / "cuda-12.6"
    view = machine.shim("run", "--cuda=12.6", "sh", "-c", "printf %s $CUDACXX").stdout
    machine.toolkit("13.0", root)
    assert "only 13.0" in machine.refusal(*build.args)
    assert "has changed" in machine.run(view, "-c", status=1).stderr
    shutil.rmtree(root)
    assert "only 13.0" in machine.refusal(*build.args)
    assert "is gone" in machine.run(view, "-c", status=1).stderr


def test_a_probe_that_hangs_is_killed_with_its_children(machine, build):
    script(
        machine.toolkits / "cuda-12.6/bin/nvcc",
        f"sleep 600 & echo $! >{quote(machine.work)}/pid; wait",
    )
    assert "no answer in time" in machine.refusal(*build.args, seconds=60)
    wait_until(lambda: not is_running(compiler_pid(machine)))


def test_a_probe_that_outlives_the_kill_is_given_up(machine, build):
    leaves_its_group = "import os, time; os.setpgid(0, os.getpgid(os.getppid())); time.sleep(600)"
    script(machine.bin / "nvidia-smi", f"exec {PYTHON} -c {quote(leaves_its_group)}")
    build(seconds=60)


@pytest.mark.parametrize("question", ["--help", "--list-gpu-code"])
def test_a_killed_probe_is_not_taken_for_the_toolkits_answer(machine, build, question):
    nvcc = machine.toolkits / "cuda-12.6/bin/nvcc"
    script(nvcc, f'[ "$1" != "${{KILLED_AT-}}" ] || kill -9 $$\n{nvcc.read_text()}')
    assert "killed by signal 9" in machine.refusal(*build.args, KILLED_AT=question)
    assert machine.compile(*build.args[:1], "-arch=sm_90a").args[-1] == "-arch=sm_90a"


def test_a_killed_probe_is_no_reason_to_replace_the_host_compiler(machine, build):
    script(machine.bin / "gcc", "kill -9 $$")
    assert "-ccbin" not in " ".join(machine.compile(*build.args).args)


@pytest.mark.native
def test_a_silent_driver_is_asked_again_but_not_by_every_call(machine, build):
    machine.gpus("8.6")
    smi = machine.bin / "nvidia-smi"
    script(smi, f'[ -z "${{SILENT-}}" ] || kill -9 $$\n{smi.read_text()}')
    machine.env["NVCC_SHIM_ARCH"] = "native"
    clock = write(machine.work / "clock.c", "long time(long *unused) { return 1; }")
    machine.run("cc", "-shared", "-o", "clock.so", clock)
    earlier = {"LD_PRELOAD": machine.work / "clock.so", "ASAN_OPTIONS": "verify_asan_link_order=0"}
    for silent in (1, None):
        assert "gave no answer" in machine.compile(SILENT=silent, **earlier).stderr
    assert "sm_86" in " ".join(machine.compile().args)


def test_a_toolkits_own_script_that_calls_nvcc_back_does_not_loop(machine, build):
    script(machine.toolkit("12.6", machine.toolkits / "a") / "bin/nvcc", 'exec nvcc "$@"')
    build()


@WAITING_AND_EXEC
@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM, signal.SIGHUP, signal.SIGKILL])
def test_a_signal_stops_the_compiler(machine, build, macros, number):
    restore = {"preexec_fn": lambda: [signal.signal(n, signal.SIG_DFL) for n in (1, 2)]}
    shim = machine.start("nvcc", *macros, FAKE_NVCC=SLEEP, options=restore)
    compiler = compiler_pid(machine)
    shim.send_signal(number)
    shim.communicate(timeout=30)
    assert shim.returncode == -number
    wait_until(lambda: not is_running(compiler))


@WAITING_AND_EXEC
def test_ctrl_c_on_a_terminal_stops_the_compiler(machine, build, macros):
    terminal, own_end = pty.openpty()
    restore = {"preexec_fn": lambda: signal.signal(signal.SIGINT, signal.SIG_DFL)}
    restore["start_new_session"] = False
    shim = machine.start(
        "setsid", "--ctty", "nvcc", *macros, FAKE_NVCC=SLEEP, options={"stdin": own_end, **restore}
    )
    compiler = compiler_pid(machine)
    os.write(terminal, b"\x03")
    shim.communicate(timeout=30)
    assert shim.returncode == -signal.SIGINT and not is_running(compiler)


@WAITING_AND_EXEC
@pytest.mark.native
def test_the_compiler_inherits_just_what_it_would_without_the_shim(machine, build, macros):
    real = machine.toolkits / "cuda-13.0/bin/nvcc"
    write(machine.work / "Makefile", f"all:\n\t+@echo in | $(NVCC) {' '.join(macros)}\n")
    machine.env["FAKE_NVCC"] = "cat; ls /proc/self/fd; grep -E 'Sig(Blk|Ign)' /proc/self/status"
    direct, shimmed = (machine.run("make", "-j2", f"NVCC={nvcc}").stdout for nvcc in (real, "nvcc"))
    assert shimmed == direct and direct.startswith("in\n0\n1\n2\n3\n")


@WAITING_AND_EXEC
def test_a_compiler_script_with_no_first_line_runs_as_in_a_shell(machine, build, macros):
    nvcc = machine.toolkits / "cuda-12.6/bin/nvcc"
    write(nvcc, nvcc.read_text().removeprefix("#!/bin/sh\n"))
    assert machine.compile(build.args[0], *macros).nvcc == nvcc


def test_a_killed_run_takes_its_command_along(machine, build):
    shim = machine.start("nvcc-shim", "run", "--", "sh", "-c", SLEEP)
    command = compiler_pid(machine)
    shim.kill()
    shim.communicate(timeout=30)
    wait_until(lambda: not is_running(command))


def test_a_parent_that_ignores_sigchld_still_gets_the_status(machine, build):
    ignore = {"preexec_fn": lambda: signal.signal(signal.SIGCHLD, signal.SIG_IGN)}
    process = machine.start(
        "nvcc", *HALF_MACROS, FAKE_NVCC="exit 3", options=ignore | {"stderr": subprocess.DEVNULL}
    )
    process.communicate(timeout=30)
    assert process.returncode == 3
