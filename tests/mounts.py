"""Runs a command with file systems of its own."""

import pytest


def in_namespace(machine, setup, command, **how):
    unshare = ["unshare", "--map-root-user", "--mount"]
    if machine.run(*unshare, "true", status=None).returncode:
        pytest.skip("this machine allows no mount namespace")
    return machine.run(*unshare, "sh", "-c", f"{setup} && {command}", **how)


def on_small_disk(machine, folder, size, command, room="0", **how):
    """Runs the command with the disk filled to within `room`. `rm $FILLER` frees it."""
    folder.mkdir(exist_ok=True)
    setup = (
        f"mount -t tmpfs -o size={size} none {folder} && export FILLER={folder}/filler && "
        f"(cat /dev/zero >$FILLER 2>/dev/null; truncate -s -{room} $FILLER)"
    )
    return in_namespace(machine, setup, command, **how)
