"""`install.sh --uninstall` takes its own line out of a start-up file, and no other byte."""

import os

import pytest
from machine import ROOT, write

# What stands before our line, and after it.
FILES = {
    "latin-1": (b"# caf\xe9\nalias a=b\n", b"# na\xefve\n"),
    "nul": (b"a\0b\n\0\n", b"c\0"),
    "no final newline": (b"one\n", b"two"),
    "blank lines": (b"\n\none\n\n", b"\n\n"),
    "crlf and a mark": (b"\xef\xbb\xbfone\r\n", b"two\r\n"),
    "another prefix": (b"export PATH='/other/bin':\"$PATH\" # added by nvcc-shim\n", b""),
    "nothing else": (b"", b""),
}


def our_line(machine):
    return f"export PATH='{machine.door}/bin':\"$PATH\" # added by nvcc-shim\n".encode()


def uninstall(machine, **how):
    return machine.run(ROOT / "install.sh", "--uninstall", "--prefix", machine.door, **how)


@pytest.mark.parametrize("name", FILES)
@pytest.mark.parametrize("locale", ["C", "C.UTF-8"])
def test_only_our_line_goes(machine, name, locale):
    before, after = FILES[name]
    bashrc = write(machine.home / ".bashrc", before + our_line(machine) * 2 + after)
    uninstall(machine, LC_ALL=locale)
    assert bashrc.read_bytes() == before + after
    assert not machine.door.exists() and not os.listdir(machine.env["TMPDIR"])


def test_mode_and_links_stay(machine):
    file = write(machine.home / "dotfiles/zshrc", b"# " + our_line(machine) + our_line(machine))
    file.chmod(0o640)
    os.link(file, machine.home / "second name")
    (machine.home / ".zshrc").symlink_to("dotfiles/zshrc")
    uninstall(machine)
    assert (machine.home / ".zshrc").is_symlink() and file.stat().st_mode & 0o777 == 0o640
    assert (machine.home / "second name").read_bytes() == b"# " + our_line(machine)


def test_a_door_that_was_used_goes_whole(machine):
    for version in ("12.6", "13.0"):
        machine.toolkit(version)
        machine.shim("door", "--cuda", version)
    uninstall(machine)
    assert not machine.door.exists()


def test_with_nowhere_to_put_a_copy_the_file_is_unchanged(machine):
    text = b"one\n" + our_line(machine)
    bashrc = write(machine.home / ".bashrc", text)
    uninstall(machine, status=1, TMPDIR=machine.root / "missing")
    assert bashrc.read_bytes() == text
