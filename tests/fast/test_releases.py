"""What each earlier release stored, and what scripts could ask of it, still works."""

import json
import re

import pytest
from machine import SITE, Machine, torch_include, write
from releases import COMMITS, released_door, upgrade

IMPORT = "import torch.utils.cpp_extension as e; print(e.CUDA_HOME)"


@pytest.fixture(params=COMMITS)
def old(request, tmp_path):
    return Machine(tmp_path.resolve() / "old", released_door(request.param))


def test_its_state_works_after_an_upgrade_in_place(old, mirror):
    mirror.publish_fake(old, "12.6")
    old.toolkit("13.0", on_path=True)
    other = old.toolkit("12.1")
    venv = old.venv(cuda="12.6", activate=True)
    pinned = old.rc("log = out.log\n", old.root / "pinned").parent
    old.shim("fetch", "--mirror", mirror.url)
    old.shim("trust", cwd=pinned)
    old.shim("pin", "12.1", cwd=pinned)
    old.shim("door")
    old.shim("enable")
    exports = write(old.work / "exports", old.shim("env", NVCC_SHIM_LAUNCHER="env").stdout)
    view = old.run(venv / "bin/python", "-c", IMPORT).stdout.strip()
    fetched = old.compile(torch_include(venv), "-arch=sm_35").root
    journal, stored = old.json("log", "--all"), (pinned / ".nvccrc").read_bytes()

    upgrade(old)

    assert old.json("log", "--all") == journal and "sm_35" in str(journal)
    assert old.compile(torch_include(venv), f"-I{old.door}/include").root == fetched
    assert old.compile(cwd=pinned).root == other and (pinned / "out.log").exists()
    assert (pinned / ".nvccrc").read_bytes() == stored
    hooked = old.run(venv / "bin/python", "-c", IMPORT).stdout.strip()
    for root in (view, hooked):
        assert "release 12.6" in old.run(f"{root}/bin/nvcc", "--version").stdout
        assert old.sh(f"cat {root}/include/cuda_runtime_api.h").stdout.split()[-1] == "12060"
    in_old_shell = f'. {exports}; "$CXX" --version && nvcc-shim run -- nvcc --version'
    assert "release 12.6" in old.sh(in_old_shell).stdout
    old.shim("disable")
    old.shim("remove", "12.6")
    assert not fetched.exists() and not list((venv / SITE).glob("nvcc_shim*"))


def test_its_commands_options_and_keys_remain(old, machine):
    def offered(shim):
        commands = re.findall(r"^  (\w+)  ", shim("--help").stdout, re.MULTILINE)
        options = {
            (command, option)
            for command in commands
            for option in re.findall(r"^  (--\w+)", shim("help", command).stdout, re.MULTILINE)
        }
        keys = re.findall(r"^  (\w+) .*\n +(.*)", shim("help", "settings").stdout, re.MULTILINE)
        values = {(key, word) for key, text in keys for word in text.split(", ") if word.isalnum()}
        return {*commands, *options, *values, *(key for key, _ in keys)}

    released = offered(old.shim)
    assert len(released) > 70 and released - offered(machine.shim) == set()


def shape(value, path=""):
    """Every path into a JSON value, with the type that stands there. A null may gain a value."""
    found = {(path, None), (path, None if value is None else type(value))}
    if isinstance(value, dict | list):
        items = value.items() if isinstance(value, dict) else (("*", item) for item in value)
        found = found.union(*(shape(item, f"{path}/{name}") for name, item in items))
    return found


@pytest.mark.parametrize(
    "words",
    [
        "list",
        "explain -- -arch=sm_35 -c a.cu",
        "explain -- -arch=sm_122",
        "doctor",
        "doctor build.log",
        "log",
    ],
)
def test_its_json_keeps_every_field(old, machine, words):
    shapes = []
    for each in (old, machine):
        each.toolkit("12.6")
        each.gpus("8.6")
        each.venv(cuda="12.6", activate=True)
        each.env["TORCH_CUDA_ARCH_LIST"] = "12.2"
        each.nvcc("-arch=sm_35")
        write(each.work / "build.log", "ValueError: Unknown CUDA arch (12.2) or GPU not supported")
        command, *rest = words.split()
        shapes.append(shape(json.loads(each.shim(command, "--json", *rest, status=None).stdout)))
    assert len(shapes[0]) > 8 and shapes[0] - shapes[1] == set()
