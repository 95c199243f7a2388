"""A full disk, as the real nvcc meets it."""

from machine import write
from mounts import on_small_disk


def test_a_compiler_that_was_tried_on_a_full_disk_is_tried_again(real):
    write(real.work / "a.cu", "")
    command = "nvcc -E a.cu >/dev/null && rm $FILLER"
    command += f" && ! ls {real.state}/cache/*/trial-* && nvcc -E a.cu >/dev/null"
    said = on_small_disk(real, real.state, "32M", f"{command} && ls {real.state}/cache/*", "2M")
    assert said.stderr.count("No space left on device") == 1 and "cannot compile" not in said.stderr
    assert "trial-" in said.stdout


def test_a_toolkit_that_was_asked_with_no_room_for_its_files_keeps_its_targets(real):
    full = real.root / "full"
    command = f"mount -o remount,nr_inodes=2 {full} && ! TMPDIR={full} nvcc-shim which --cuda 13.0"
    assert f"{full}: No space left" in on_small_disk(real, full, "4k", command).stderr
    assert "sm_100f" in real.json("list")["toolkits"][0]["targets"]
