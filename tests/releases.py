"""Builds earlier releases from git history, and upgrades them in place."""

import fcntl
import os
import subprocess

from machine import ROOT, SANITIZED, install_door

COMMITS = {
    "0.1.0": "752ff426ea9fe27aa924a4d7ca82b4ab79bf5fa8",
    "0.2.0": "fe64cf91fce045feb6638068d98e347c27ea8725",
}


def released_door(version):
    folder = ROOT / "build" / COMMITS[version][:7]
    folder.mkdir(parents=True, exist_ok=True)
    with open(folder / "lock", "w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        if not (folder / "door/share/fish").exists():
            git = ["git", "-c", "safe.directory=*", "archive", COMMITS[version]]
            archive = subprocess.check_output(git, cwd=ROOT)
            subprocess.run(["tar", "-x"], input=archive, cwd=folder, check=True)
            env = {name: value for name, value in os.environ.items() if "MAKE" not in name}
            make = ["make", "-s", "CFLAGS=-O0", "DOOR=door", "SHARE=door/share", "install-door"]
            make += ["CPPFLAGS=-isystem ../libraries/include", "LDFLAGS=-L../libraries/lib"]
            # From 0.2.0 on the Makefile would get libraries of its own.
            make += ["LIBRARIES=../libraries", "-o", "../libraries/ready"]
            subprocess.run(make, cwd=folder, env=env, check=True)
    return folder / "door"


def upgrade(machine):
    install_door(machine.door, SANITIZED)
