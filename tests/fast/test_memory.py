"""What a build may take, by imitated files of /proc and of both kinds of cgroup, and its threads."""

import os
import subprocess

import pytest
from machine import ROOT, SANITIZED, write
from test_whole_build import under_run

UNIT = ROOT / SANITIZED / "bin/unit"
G = 1 << 30
PROCESSORS = len(os.sched_getaffinity(0))
OTHER_MOUNTS = "".join(f"{n} 1 0:{n} / /mnt/{n} rw - tmpfs tmpfs rw\n" for n in range(300))


def resources(root, *before):
    words = [*before, UNIT, "--resources", root]
    return [int(word) for word in subprocess.check_output(words).split()]


def imitate(root, groups, mounts, files):
    write(root / "proc/meminfo", f"MemFree: 1 kB\nMemAvailable:   {64 * G // 1024} kB\n")
    write(root / "proc/self/cgroup", groups)
    write(root / "proc/self/mountinfo", OTHER_MOUNTS + mounts)
    for name, text in files.items():
        write(root / "cg" / name, f"{text}\n")
    return resources(root)


def second_kind(root, files):
    mount = "9 1 0:9 / /cg rw shared:4 - cgroup2 cgroup2 rw,nsdelegate\n"
    return imitate(root, "0::/job/step\n", mount, files)


def first_kind(root, files):
    groups = "5:cpuset:/other\n4:memory:/job/step\n3:cpu,cpuacct:/job\n0::/\n"
    mounts = "".join(
        f"9 1 0:9 / /cg/{name} rw - cgroup cgroup rw,{name}\n"
        for name in ("cpuset", "memory", "cpu,cpuacct")
    )
    return imitate(root, groups, mounts, files)


@pytest.mark.parametrize(
    ("files", "available"),
    [
        ({}, 64 * G),
        ({"job/step/memory.max": "max", "job/step/memory.current": G}, 64 * G),
        ({"job/step/memory.max": 100 * G}, 64 * G),
        ({"job/step/memory.max": 8 * G, "job/step/memory.current": G}, 7 * G),
        ({"job/step/memory.max": 8 * G, "job/step/memory.high": 6 * G}, 6 * G),
        (
            {"job/step/memory.max": 8 * G, "job/memory.max": 9 * G, "job/memory.current": 4 * G},
            5 * G,
        ),
        ({"memory.max": 2 * G}, 2 * G),
        ({"other/memory.max": G}, 64 * G),
        ({"job/memory.max": G, "job/memory.current": 2 * G}, 1),
        (
            {
                "job/memory.max": 8 * G,
                "job/memory.current": 8 * G,
                "job/memory.stat": f"file {6 * G}\nshmem {G}\ninactive_file {3 * G}\n"
                f"active_file {2 * G}\nslab_reclaimable {G}",
            },
            6 * G,
        ),
    ],
)
def test_cgroup_2(tmp_path, files, available):
    assert second_kind(tmp_path, files)[0] == available


def test_cgroup_1(tmp_path):
    files = {"memory/job/step/memory.limit_in_bytes": 9223372036854771712}
    assert first_kind(tmp_path, files)[0] == 64 * G
    files |= {
        "memory/job/memory.limit_in_bytes": 8 * G,
        "memory/job/memory.usage_in_bytes": 5 * G,
        "memory/job/memory.stat": f"inactive_file 0\ntotal_inactive_file {2 * G}",
    }
    assert first_kind(tmp_path, files)[0] == 5 * G


def test_a_container_sees_its_group_at_the_mount_point(tmp_path):
    mount = "9 1 0:9 /docker/a\\040b /cg ro - cgroup cgroup rw,memory\n"
    files = {"memory.limit_in_bytes": 4 * G}
    assert imitate(tmp_path, "4:memory:/docker/a b\n", mount, files)[0] == 4 * G
    files["memory.stat"] = f"hierarchical_memory_limit {3 * G}"
    assert imitate(tmp_path, "4:memory:/docker/a b\n", mount, files)[0] == 3 * G


def test_with_no_proc_there_is_no_limit(tmp_path):
    assert resources(tmp_path)[0] == (1 << 64) - 1


@pytest.mark.parametrize(("quota", "is_limited"), [(50000, True), (199999, True), (None, False)])
def test_a_quota_lowers_the_processors(tmp_path, quota, is_limited):
    old = {"cpu,cpuacct/job/cpu.cfs_quota_us": quota or -1}
    old["cpu,cpuacct/job/cpu.cfs_period_us"] = 100000
    new = {"job/step/cpu.max": f"{quota or 'max'} 100000"}
    for found in (first_kind(tmp_path / "1", old), second_kind(tmp_path / "2", new)):
        assert found[1] == (1 if is_limited else PROCESSORS)


def test_only_the_processors_of_this_process_count():
    assert resources("/", "taskset", "-c", str(min(os.sched_getaffinity(0))))[1] == 1


@pytest.mark.parametrize(
    ("memory", "threads"), [("512M", "1"), ("6G", "1"), ("7G", "2"), ("1T", "4"), ("off", "4")]
)
def test_a_thread_counts_3g_and_the_installer_1g(machine, memory, threads):
    machine.toolkit("12.6")
    call = machine.compile("--threads", "4", NVCC_SHIM_MEMORY=memory)
    assert call.args == ["--threads", threads]


def test_max_jobs_is_left_to_the_user(machine):
    machine.toolkit("12.6")
    machine.venv(cuda="12.6", activate=True)
    machine.env["NVCC_SHIM_MEMORY"] = "4G"
    assert "MAX_JOBS" not in under_run(machine)


@pytest.mark.parametrize("value", ["auto", "OFF", "no", "8G", "8 GiB", '"1.5gb"', "512M"])
def test_the_key_takes_a_size_as_people_type_it(machine, value):
    machine.toolkit("12.6")
    machine.rc(f"memory = {value} # for the laptop")
    assert machine.compile("-c").args == ["-c"]


@pytest.mark.parametrize("value", ["8", "0G", "8K", "1,5G", "-8G", "8 gigs", "50%", "9" * 30 + "G"])
def test_what_is_no_size_is_refused(machine, value):
    machine.rc(f"memory = {value}")
    assert "a size such as 8G" in machine.refusal()
