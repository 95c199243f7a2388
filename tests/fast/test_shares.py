"""Compiles of any number of builds wait for their memory."""

import os
import signal

import pytest
from machine import PYTHON, wait_until, write

# Each compile notes that it runs, and ends when the test lets it.
HELD = 'touch "$2.runs"; while [ ! -e "$2.may-end" ]; do sleep 0.02; done'
GROWS = """\
import os, time
def wait_for(name):
    while not os.path.exists(name):
        time.sleep(0.02)
wait_for("may-grow")
held = b"x" * 200 * 2**20
wait_for("a.cu.may-end")
"""


class Compiles:
    def __init__(self, machine):
        self.machine, self.started = machine, {}
        machine.toolkit("12.6")
        machine.env |= {"FAKE_NVCC": HELD, "NVCC_SHIM_MEMORY": "8G"}

    def start(self, name, **env):
        """Returns once it has its place in the queue."""
        before = self.places()
        self.started[name] = self.machine.start("nvcc", "-c", f"{name}.cu", **env)
        wait_until(lambda: self.places() - before or name in self.running())

    def places(self):
        queues = {str(path.stat().st_ino) for path in self.machine.state.glob("shares/*")}
        with open("/proc/locks") as locks:
            return {row[-2] for row in map(str.split, locks) if row[-3].split(":")[-1] in queues}

    def running(self):
        return "".join(sorted(path.name[0] for path in self.machine.work.glob("*.runs")))

    def expect(self, names):
        """Those and no others, also after the others have had time to look."""
        wait_until(lambda: self.running() == names)
        with pytest.raises(AssertionError):
            wait_until(lambda: self.running() != names, seconds=0.3)

    def end(self, name):
        write(self.machine.work / f"{name}.cu.may-end", "")
        assert self.started[name].wait() == 0
        (self.machine.work / f"{name}.cu.runs").unlink()


@pytest.fixture
def compiles(machine):
    compiles = Compiles(machine)
    yield compiles
    for process in compiles.started.values():
        if process.poll() is None:
            os.killpg(process.pid, signal.SIGKILL)


def test_two_of_3g_fit_into_8g_until_they_are_known_to_need_less(compiles):
    for name in "abcde":
        compiles.start(name)
    compiles.expect("ab")
    compiles.end("a")
    compiles.expect("bcde")


@pytest.mark.parametrize("number", [signal.SIGKILL, signal.SIGSTOP])
def test_nobody_waits_for_a_build_that_is_dead_or_stopped(compiles, number):
    compiles.machine.env["NVCC_SHIM_MEMORY"] = "512M"
    for name in "abc":
        compiles.start(name)
    compiles.expect("a")
    os.killpg(compiles.started["a"].pid, number)
    compiles.expect("ab")


def test_the_later_one_starts_again_when_an_earlier_one_outgrows_its_share(compiles, machine):
    machine.env["NVCC_SHIM_MEMORY"] = "1224M"  # 200M for compiles
    machine.nvcc("-c", "small.cu", FAKE_NVCC="true")
    hold = write(machine.root / "hold.py", GROWS)
    compiles.start("a", FAKE_NVCC=f"touch a.cu.runs; {PYTHON} {hold}; true")
    compiles.start("b", FAKE_NVCC=f"echo once >&2; trap 'rm b.cu.runs; exit 1' TERM; {HELD}")
    compiles.expect("ab")
    write(machine.work / "may-grow", "")
    compiles.expect("a")
    compiles.end("a")
    compiles.expect("b")
    compiles.end("b")
    assert compiles.started["b"].stderr.read() == "once\n"


def test_with_memory_off_nothing_waits(compiles):
    for name in "abc":
        compiles.start(name, NVCC_SHIM_MEMORY="off")
    compiles.expect("abc")


@pytest.mark.parametrize("death", ["kill -9 $$", "exit 137", "echo 'gcc: fatal error: Killed signal terminated program cc1plus' >&2; exit 1"])  # fmt: skip
def test_one_that_is_killed_runs_again_alone(compiles, machine, death):
    compiles.start("a")
    dies_once = f"[ -e died ] || {{ touch died; {death}; }}; {HELD}"
    compiles.start("b", FAKE_NVCC=dies_once)
    wait_until((machine.work / "died").exists)
    compiles.expect("a")
    compiles.start("c")
    compiles.end("a")
    compiles.expect("b")
    compiles.end("b")
    assert compiles.started["b"].stderr.read() == ""
    compiles.expect("c")


def test_one_that_is_killed_again_fails(compiles, machine):
    machine.nvcc("-c", "a.cu", FAKE_NVCC="kill -9 $$", status=-9)
    assert len(machine.calls()) == 2


def test_a_shim_behind_a_compile_does_not_wait_for_it(compiles, machine):
    inner = f'[ "$2" = b.cu ] || env -u _NVCC_SHIM_VISITED {machine.door}/bin/nvcc -c b.cu'
    machine.nvcc("-c", "a.cu", FAKE_NVCC=inner, NVCC_SHIM_MEMORY="512M", seconds=20)
    assert len(machine.calls()) == 2
