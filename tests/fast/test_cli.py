import os
import pty
import re
import runpy

import pytest
from machine import ROOT, gencodes


@pytest.fixture
def commands(machine):
    names = re.findall(r"^  (\w+)  ", machine.shim("--help").stdout, re.MULTILINE)
    assert {"run", "env", "enable", "pin", "fetch", "doctor", "explain", "log"} <= set(names)
    return names


def test_every_command_has_help_with_examples_and_a_place_in_the_manual(machine, commands):
    manual = machine.run("man", "-M", machine.door / "share/man", "nvcc-shim", MANWIDTH=200).stdout
    for name in commands:
        text = machine.shim(name, "--help").stdout
        assert f"nvcc-shim {name}" in text.split("Examples:")[1]
        assert text == machine.shim("help", name).stdout
        assert re.search(rf"^ +{name}\b", manual, re.MULTILINE)


def test_the_docs_list_what_the_tables_hold(machine):
    pages = runpy.run_path(ROOT / "docs/generate.py")["pages"](machine.door / "bin/nvcc-shim")
    generated = dict(pages)
    assert generated == {path: path.read_text() for path in generated}, "run `make docs`"
    names = re.findall(r'\[KEY_\w+\] = {\s*"(\w+)"', (ROOT / "config/keys.c").read_text())
    assert re.findall(r"^\| `(\w+)`", generated[ROOT / "docs/settings.md"], re.MULTILINE) == names


def test_the_docs_explain_every_id_that_json_can_hold():
    sources = [path for top in ("config", "shim") for path in (ROOT / top).rglob("*.c")]
    code = "".join(path.read_text() for path in sources if path.parent.name not in ("cli", "fetch"))
    ids = set(re.findall(r'problem_new\(\s*"([\w+-]+)",', code)) - {"pin", "bad-cure"}
    table = (ROOT / "docs/commands.md").read_text().split("## Problem ids")[1]
    assert len(ids) > 25 and ids - set(re.findall(r"`(.*?)`", table)) == set()


def test_every_link_in_the_docs_leads_to_a_file_and_a_heading():
    for page in [ROOT / "README.md", *ROOT.glob("docs/*.md")]:
        for path, anchor in re.findall(r"\]\(([^):#]*)#?([\w-]*)\)", page.read_text()):
            headings = re.findall(r"^#+ (.*)", (page.parent / (path or page)).read_text(), re.M)
            anchors = [re.sub(r"[^\w -]", "", text).lower().replace(" ", "-") for text in headings]
            assert anchor in ["", *anchors], f"{page.name}: {path}#{anchor}"


def test_version(machine):
    assert machine.shim("--version").stdout == f"nvcc-shim {(ROOT / 'VERSION').read_text()}"


@pytest.mark.parametrize(
    ("words", "said"),
    [
        ("docter", "did you mean 'doctor'"),
        ("list --jsno", "did you mean '--json'"),
        ("list extra", "does not take 'extra'"),
        ("run", "needs"),
        ("run --cuda", "takes a value"),
        ("run --cuda banana -- true", "bad value"),
        ("explain -arch=sm_35 a;b.cu", "nvcc-shim explain -- -arch=sm_35 'a;b.cu'"),
        ("explain -hls x", "has no option -hls"),
        ("list --js", "has no option --js"),
        ("list --json=1", "takes no value"),
        ("list -y", "has no option -y"),
        ("fetch --mi", "has no option --mi"),
        ("fetch -yy", "has no option -yy"),
        ("which --cud 12", "did you mean '--cuda'"),
        ("which --cud", "did you mean '--cuda'"),
        ("which --cuda=", "takes a value"),
        ("run --cuda -- true", "takes a value"),
        ("log --python python3", "has no option --python"),
        ("list -- --json", "does not take '--json'"),
        ("env --shell csh", "unknown shell"),
        ("fetch twelve", "not a CUDA version"),
    ],
)
def test_usage_errors(machine, words, said):
    result = machine.shim(*words.split(), status=2)
    assert said in result.stderr and result.stdout == ""


@pytest.mark.parametrize("strict", [None, "1"])
def test_options_may_follow_operands_but_end_at_the_command_to_run(machine, strict):
    machine.toolkit("12.6")
    machine.env["POSIXLY_CORRECT"] = strict
    machine.shim("pin", "12.6", "--file=other")
    assert (machine.work / "other").read_text() == "cuda = 12.6\n"
    words = ["printf", "%s ", "--help", "--", "--cuda"]
    assert machine.shim("run", "--cuda", "12.6", *words).stdout == "--help -- --cuda "
    assert machine.shim("pin", "12.6", "-h").stdout.startswith("Usage: nvcc-shim pin")


@pytest.mark.parametrize(
    "words",
    ["--help", "--version", "list", "list --json", "list --help", "which", "env", "doctor", "log",
     "explain -- -c a.cu", "completion bash", "help settings"],
)  # fmt: skip
def test_output_that_cannot_be_written_gives_status_1(machine, words):
    machine.toolkit("12.6")
    machine.compile("-arch=sm_35")
    assert "cannot write" in machine.sh(f"nvcc-shim {words} >/dev/full", status=1).stderr


def test_explain_is_a_diff_with_reasons_and_runs_nothing(machine):
    machine.toolkit("13.0")
    (old,), (new,) = gencodes("70"), gencodes("75")
    assert (
        f"# CUDA 13.0 has no sm_70\n- {old}\n+ {new}\n" in machine.shim("explain", "--", old).stdout
    )
    plan = machine.json("explain", "--", "nvcc", old, b"\xff".decode(errors="surrogateescape"))
    assert plan["changes"] == [{"before": old, "after": new, "reason": "CUDA 13.0 has no sm_70"}]
    assert plan["command"][1:] == [new, "\ufffd"]
    assert (
        "no such GPU"
        in machine.json("explain", "--", "-arch=sm_122", status=1)["problem"]["message"]
    )
    assert machine.calls() == [] and machine.json("log") == []


@pytest.mark.parametrize(("no_color", "is_coloured"), [(None, True), ("1", False)])
def test_colour_is_for_terminals_only(machine, no_color, is_coloured):
    machine.toolkit("13.0")
    assert "\x1b" not in machine.shim("list").stdout
    terminal, own_end = pty.openpty()
    machine.shim("list", NO_COLOR=no_color, options={"stdout": own_end})
    assert (b"\x1b[" in os.read(terminal, 4096)) == is_coloured


COMPLETE = {
    "bash": "source {share}/bash-completion/completions/nvcc-shim; COMP_WORDS=({line}); "
    "COMP_CWORD=$((${{#COMP_WORDS[@]}} - 1)); _nvcc_shim; echo ${{COMPREPLY[@]}}",
    "zsh": "compdef() {{ :; }}; compadd() {{ echo $@; }}; source {share}/zsh/site-functions/_nvcc-shim; "
    "words=({line}); CURRENT=$#words; _nvcc-shim",
    "fish": "source {share}/fish/vendor_completions.d/nvcc-shim.fish; complete -C '{line}'",
}


@pytest.mark.parametrize("shell", COMPLETE)
def test_completions(machine, shell):
    for line, offered in [("nvcc-shim doc", "doctor"), ("nvcc-shim fetch --mi", "--minimal")]:
        code = COMPLETE[shell].format(share=machine.door / "share", line=line)
        assert offered in machine.run(shell, "-c", code).stdout
