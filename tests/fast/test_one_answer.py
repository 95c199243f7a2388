"""Every entry point gives the same answer, and `run` understands its command."""

import json
import random
import re
import shutil
from collections import Counter

import pytest
from machine import SITE, fake_torch, quote, script, write

RELEASES = ("12.1", "12.6", "12.9", "13.0")


@pytest.fixture
def roots(machine):
    return {release: machine.toolkit(release, on_path=release == "13.0") for release in RELEASES}


def random_shell(machine, roots, venvs, rng):
    """Shell code that sets up one of many situations."""
    lines = []
    for folder in (machine.work, machine.home):
        pin = rng.choice([None] * 5 + ["12", "12.1", "13.0", "12.4", "torch", roots["12.9"]])
        extras = rng.sample(["verbose = 2", "match = exact", "arch = 8.0", "log = none"], 1)
        machine.rc("\n".join([f"cuda = {pin}"] * bool(pin) + extras), folder)
    choices = [
        (0.5, f"export VIRTUAL_ENV={rng.choice(venvs)}"),
        (0.3, f"export CUDA_HOME={rng.choice(list(roots.values()))}"),
        (0.3, f"export PATH={machine.door}/bin:{rng.choice(list(roots.values()))}/bin:$PATH"),
        (0.3, 'eval "$(nvcc-shim env 2>/dev/null)"'),
        (0.1, f"export NVCC_SHIM_CUDA={rng.choice(RELEASES)}"),
        (0.3, "cd ../tmp"),
        (0.2, f"nvcc-shim door --cuda {rng.choice(RELEASES)}"),
        (0.05, "export NVCC_SHIM_DISABLE=1"),
    ]
    lines += [line for chance, line in choices if rng.random() < chance]
    return "; ".join([*lines, ":"])


@pytest.mark.native
def test_nvcc_run_which_explain_and_doctor_agree(machine, roots):
    venvs = [machine.venv(f"v{cuda}", cuda=cuda) for cuda in ("12.1", "12.4", "13.0", None)]
    rng, answers = random.Random(1), Counter()
    questions = {
        "nvcc": "nvcc --version",
        "run": "nvcc-shim run -- nvcc --version",
        "which": '"$(nvcc-shim which)" --version',
        "explain": "nvcc-shim explain --json -- -c a.cu",
        "doctor": "nvcc-shim doctor --json",
    }
    for _ in range(40):
        shell = random_shell(machine, roots, venvs, rng)
        asked = "; ".join(
            f"{code} >{machine.root}/{name} 2>/dev/null" for name, code in questions.items()
        )
        machine.sh(f"{shell}; {asked}", status=None)
        said = {name: (machine.root / name).read_text() for name in questions}
        plan, report = json.loads(said.pop("explain")), json.loads(said.pop("doctor"))
        found = {
            name: "".join(re.findall(r"release (\d+\.\d+)", text)) for name, text in said.items()
        }
        found["explain"] = "" if plan["problem"] else plan["toolkit"]["version"]
        found["doctor"] = (report["toolkit"] or {}).get("version", "")
        ids = {finding["id"] for finding in report["findings"]}
        # Where a shell's view and the pin conflict, nvcc refuses and names `run`, which starts anew.
        if plan["problem"] and plan["problem"]["id"] == "pin-against-view":
            assert found.pop("run") == found.pop("doctor") or "no-toolkit" in ids, shell
        # doctor asks for the installed PyTorch's extensions, which plain nvcc only prefers.
        elif "no-toolkit" in ids and report["torch"] and found["nvcc"]:
            del found["doctor"]
        assert len(set(found.values())) == 1, (shell, found, (machine.work / ".nvccrc").read_text())
        answers[found["nvcc"]] += 1
    assert set(answers) == {"", *RELEASES}


def chosen(machine, *words, **how):
    """The release that `run` says it uses."""
    said = machine.shim("run", "--", *words, status=None, **how).stderr
    return re.search(r"using CUDA (\S+)", said)[1]


def test_which_follows_the_view_that_env_set_up(machine, roots):
    machine.rc("cuda = 12.1")
    code = 'eval "$(nvcc-shim env)"; cd; nvcc-shim which; nvcc -c a.cu'
    assert (
        machine.sh(code).stdout == f"{machine.calls()[-1].nvcc}\n" == f"{roots['12.1']}/bin/nvcc\n"
    )


def test_a_second_env_leaves_nothing_of_the_first(machine, roots):
    machine.toolkit("11.8")
    machine.only_fake_compilers()
    for name, version in [("gcc", 13), ("c++", 13), ("g++-11", 11), ("gcc-11", 11)]:
        machine.compiler(name, version)
    old, new = machine.venv("old", cuda="11.8"), machine.venv("new", cuda="13.0")
    load = 'eval "$(nvcc-shim env --python {})"; '
    fresh = machine.sh(load.format(new) + "env").stdout
    second = machine.sh(load.format(old) + 'echo "$CC" >&2; ' + load.format(new) + "env")
    assert "gcc-11\n" in second.stderr and sorted(second.stdout.split()) == sorted(fresh.split())
    own = machine.sh(load.format(old) + "TORCH_CUDA_ARCH_LIST=8.6; " + load.format(new) + "env")
    assert "\nTORCH_CUDA_ARCH_LIST=8.6\n" in own.stdout


def test_with_nothing_else_to_go_by_a_build_gets_its_cuda_home(machine, roots):
    assert chosen(machine, "make", CUDA_HOME=roots["12.1"]) == "12.1"
    assert chosen(machine, f"CUDA_HOME={roots['12.6']}", "make") == "12.6"
    assert machine.compile(CUDA_HOME=roots["12.1"]).root == roots["13.0"]


def test_a_toolkit_on_makes_command_line_is_used_through_the_shim(machine, roots):
    machine.rc("cuda = 12.9")
    write(machine.work / "Makefile", "all:\n\t$(NVCC) -ccbin $(CXX) -arch=sm_35 -c a.cu\n")
    words = [f"CUDA_HOME={roots['12.1']}", f"NVCC={roots['12.1']}/bin/nvcc"]
    machine.shim("run", "--", "make", *words)
    call = machine.calls()[-1]
    assert (call.root, call.args[:3]) == (
        roots["12.1"],
        ["-ccbin", shutil.which("c++", path=machine.env["PATH"]), "-arch=sm_50"],
    )
    said = machine.shim("run", "--cuda", "12.6", "--", "make", *words).stderr
    assert machine.calls()[-1].root == roots["12.6"] and f"overrides {', '.join(words)}\n" in said


def test_a_cmake_cache_that_names_another_nvcc_is_pointed_out(machine, roots):
    script(machine.bin / "cmake", 'echo "$@"')
    cached = f"#\nCMAKE_CUDA_COMPILER:FILEPATH={roots['12.1']}/bin/nvcc\n"
    write(machine.work / "build/CMakeCache.txt", cached)
    said = machine.shim("run", "--", "cmake", "--build", "build").stderr
    assert f"names {roots['12.1']}/bin/nvcc" in said
    fixed = machine.sh(said.split("fix:")[1])
    assert "/views/cuda-13.0-" in fixed.stdout and "warning" not in fixed.stderr


def test_a_pytorch_that_a_pth_file_names_is_found(machine, roots):
    venv = machine.venv(activate=True)
    fake_torch(machine.root / "else where", "12.1")
    write(venv / SITE / "torch.pth", f"# a note\r\nimport sys\r\n{machine.root}/else where\r\n")
    assert machine.json("list")["torch"]["cuda"] == "12.1"


@pytest.mark.parametrize(
    "line",
    [
        "A=1 {own}/bin/pip install .",
        "env -u B A=1 {own}/bin/pip install .",
        "env PATH={own}/bin:{path} pip install .",
        "nice -n 5 nohup timeout -s KILL 60 {own}/bin/python -m pip install .",
        "pip --python {own} install .",
        "python -m pip --python={own}/bin/python install .",
        "PIP_PYTHON={own} pip install .",
        "uv pip install -p {own} .",
        "UV_PYTHON={own}/bin/python uv pip install .",
        "env VIRTUAL_ENV={own} uv pip install .",
        "uv run --project {own}/.. setup.py",
        "uv --directory={own}/.. sync",
    ],
)
def test_run_finds_the_pytorch_that_builds(machine, roots, line):
    machine.venv("active", cuda="13.0", activate=True)
    own = machine.venv("project/.venv", cuda="12.1")
    write(own.parent / "pyproject.toml", "")
    script(machine.bin / "uv", "")
    assert chosen(machine, *line.format(own=own, path=machine.env["PATH"]).split()) == "12.1"


def test_no_env_in_the_command_undoes_runs_variables(machine, roots):
    machine.rc("cuda = 12.6")
    line = [
        "nice",
        "env",
        "-i",
        f"CUDA_HOME={roots['12.1']}",
        "A=1",
        "/usr/bin/printenv",
        "CUDA_HOME",
        "A",
    ]
    result = machine.shim("run", "--", *line)
    assert re.fullmatch(r".*/views/cuda-12.6-\w+\n1\n", result.stdout)
    assert f"overrides CUDA_HOME={roots['12.1']}" in result.stderr


def test_a_sites_wrapper_still_runs_when_a_pin_selects_its_toolkit(machine, roots):
    script(machine.bin / "nvcc", f'exec {quote(roots["12.6"])}/bin/nvcc -site "$@"')
    machine.lead_path(f"{machine.door}/bin:{machine.bin}")
    machine.rc("cuda = 12.6")
    assert machine.compile("-c").args == ["-site", "-c"]
    machine.shim("run", "nvcc", "-c")
    assert machine.calls()[-1].args == ["-site", "-c"]


def test_pin_warns_of_an_absent_release_and_of_another_major(machine, roots):
    machine.venv(cuda="12.6", activate=True)
    assert "warning: the pin is cuda = 12.4" in machine.shim("pin", "12.4").stderr
    said = machine.shim("pin", "13").stderr
    assert "warning: PyTorch 2.7.1 needs CUDA 12.6" in said
    assert "warning" not in machine.sh(said.split("fix:")[1].splitlines()[0]).stderr
