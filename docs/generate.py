"""
Rewrites the lists of commands, options and keys in the docs from the program's own help, which
prints the tables in shim/cli/table.c, shim/cli/options.c and config/keys.c, and the page of errors
from cures/. `make docs` runs it.
"""

import re
import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path

DOCS = Path(__file__).resolve().parent
Rows = dict[str, tuple[str, str]]


class Tables:
    """Commands have a usage and a summary, options the same, and keys their values and one."""

    def __init__(self, program: str) -> None:
        def ask(*topic: str) -> str:
            return subprocess.check_output([program, "help", *topic], text=True)

        self.commands: Rows = {}
        self.options: Rows = {}
        self.takes: dict[str, list[str]] = {}
        for name, summary in re.findall(r"^  (\w+)  +(.*)", ask(), re.MULTILINE):
            text = ask(name)
            usage = text.splitlines()[0].removeprefix("Usage: nvcc-shim ")
            self.commands[name] = (usage.replace(" [OPTION...]", ""), summary)
            found = re.findall(r"^  ((--(?!help)[\w-]+)(?: [A-Z]+)?) +(.*)", text, re.MULTILINE)
            self.options |= {option: (spelling, what) for spelling, option, what in found}
            self.takes[name] = [option for _, option, _ in found]
        keys = re.findall(r"^  (\w+) +(.*)\n +(.*)", ask("settings"), re.MULTILINE)
        self.keys: Rows = {key: (values, summary) for key, summary, values in keys}


def with_table(page: str, heading: str, rows: dict[str, list[str]]) -> str:
    """Each row keeps its last cell, the link to more, from the page."""
    (old,) = re.findall(rf"^\| {re.escape(heading)}.*\n(?:\|.*\n)*", page, re.MULTILINE)
    links = dict(re.findall(r"^\| `([\w-]+).*\|(.*)\|$", old, re.MULTILINE))
    lines = old.splitlines()[:2]
    for name, cells in rows.items():
        joined = " | ".join(cell.replace("|", r"\|") for cell in cells)
        lines.append(f"| {joined} |{links.get(name, ' ')}|")
    return page.replace(old, "\n".join(lines) + "\n")


def with_section(page: str, heading: str, entries: list[tuple[str, str, str]]) -> str:
    (old,) = re.findall(rf"^\.SH {heading}\n.*?(?=^\.SH )", page, re.MULTILINE | re.DOTALL)
    text = "".join(f".TP\n\\fB{name}\\fP{rest}\n{what}\n" for name, rest, what in entries)
    return page.replace(old, f".SH {heading}\n" + text.replace("-", r"\-"))


def in_code(values: str) -> str:
    return re.sub(r"(?:^|(?<=, ))(\w+)(?=, |$)(?<!flags)", r"`\1`", values)


def pages(program: str) -> Iterator[tuple[Path, str]]:
    tables = Tables(program)
    commands, keys, takes = tables.commands.items(), tables.keys.items(), tables.takes

    path = DOCS / "commands.md"
    rows = {
        name: [f"`{usage}`", summary, " ".join(f"`{option}`" for option in takes[name])]
        for name, (usage, summary) in commands
    }
    yield path, with_table(path.read_text(), "command | what", rows)

    path = DOCS / "settings.md"
    rows = {key: [f"`{key}`", in_code(values), summary] for key, (values, summary) in keys}
    yield path, with_table(path.read_text(), "key | values", rows)

    path = DOCS / "man/nvcc-shim.1"
    entries = [
        (name, "".join(f" [{option}]" for option in takes[name]) + usage[len(name) :], summary)
        for name, (usage, summary) in commands
    ]
    page = with_section(path.read_text(), "COMMANDS", entries)
    entries = [(spelling, "", what) for _, (spelling, what) in sorted(tables.options.items())]
    yield path, with_section(page, "OPTIONS", entries)

    path = DOCS / "man/nvccrc.5"
    entries = [(key, f" = {values}", summary) for key, (values, summary) in keys]
    yield path, with_section(path.read_text(), "KEYS", entries)


def errors_page(program: str) -> str:
    """No test demands that it is up to date, so that a new cure changes only its own directory."""
    text = subprocess.check_output([program, "help", "cures"], text=True)
    page = (DOCS / "errors.md").read_text()
    headings = ["message | cause | lasting fix", "message | cause | fix"]
    for heading, half in zip(headings, text.split("\nExplained: ")):
        rows = re.findall(r"^(\S+)\n  message: (.*)\n  cause: +(.*)\n  fix: +(.*)", half, re.M)
        (old,) = re.findall(rf"^\| {re.escape(heading)}.*\n(?:\|.*\n)*", page, re.MULTILINE)
        lines = old.splitlines()[:2]
        lines += [
            f"| `` {said} `` | {cause} | {fix} | {name} |"
            for name, said, cause, fix in sorted(rows)
        ]
        page = page.replace(old, "\n".join(lines) + "\n")
    return page


if __name__ == "__main__":
    for page_path, page_text in pages(sys.argv[1]):
        page_path.write_text(page_text)
    (DOCS / "errors.md").write_text(errors_page(sys.argv[1]))
