"""Builds release 0.1.0, the first stored format, from git history."""

import fcntl
import os
import subprocess

from machine import ROOT

COMMIT = "752ff426ea9fe27aa924a4d7ca82b4ab79bf5fa8"


def first_release_door():
    folder = ROOT / "build" / COMMIT[:7]
    folder.mkdir(parents=True, exist_ok=True)
    with open(folder / "lock", "w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        if not (folder / "door/share/fish").exists():
            git = ["git", "-c", "safe.directory=*", "archive", COMMIT]
            archive = subprocess.check_output(git, cwd=ROOT)
            subprocess.run(["tar", "-x"], input=archive, cwd=folder, check=True)
            env = {name: value for name, value in os.environ.items() if "MAKE" not in name}
            make = ["make", "-s", "CFLAGS=-O0", "DOOR=door", "SHARE=door/share", "install-door"]
            make += ["CPPFLAGS=-isystem ../libraries/include", "LDFLAGS=-L../libraries/lib"]
            subprocess.run(make, cwd=folder, env=env, check=True)
    return folder / "door"
