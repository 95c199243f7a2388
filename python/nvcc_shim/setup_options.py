"""
A package's own options, such as --cuda_ext, are words that its setup.py takes out of sys.argv.
pip's old ways to pass them become today's. Where a tool would drop them on the way to a build
backend, they travel in a variable.
"""

from __future__ import annotations

import json
import os
import shlex
import sys
from collections.abc import Callable
from types import ModuleType
from typing import Any

from . import PROJECT, say
from .lending import script_imports_torch

VARIABLE = "_NVCC_SHIM_SETUP_OPTIONS"
OLD_OPTIONS = ("--global-option", "--install-option", "--build-option")


def with_successors(words: list[str], parser: Any) -> list[str]:
    """Puts today's form in the place of each option for setup.py that this pip has dropped."""
    result, rest, knows = [], iter(words), parser.has_option
    for word in rest:
        name, has_value, value = word.partition("=")
        if name not in OLD_OPTIONS or knows(name):
            result.append(word)
            continue
        value = value if has_value else next(rest, "")
        kept = name if name == "--build-option" else "--global-option"
        # Until pip dropped them all, it gave these settings to no package with a plain setup.py.
        if knows(kept) and knows("--use-pep517"):
            result.append("--use-pep517")
        result.append(f"--config-settings={kept}={value}")
        say(f"this pip has no {name}, so {name}={value} became {result[-1]}")
    return result


def watch_requirements_files(module: Any) -> None:
    build_parser = module.build_parser

    def build_renewing_parser() -> Any:
        parser = build_parser()
        parse = parser.parse_args
        parser.parse_args = lambda words, values: parse(with_successors(words, parser), values)
        return parser

    module.build_parser = build_renewing_parser


def hand_on(options: list[str], project: str | None = None) -> None:
    """They are for that project, or for each that uses PyTorch."""
    os.environ[VARIABLE] = json.dumps([project, options])


def attach_to_develop(module: ModuleType) -> None:
    """From setuptools 80 on, `setup.py develop` starts pip, which runs the script afresh."""
    with open("/proc/self/cmdline", "rb") as file:
        words = os.fsdecode(file.read()).split("\0")[:-1]
    typed = words[words.index(sys.argv[0]) + 1 :] if sys.argv[0] in words else []
    if taken := [word for word in typed if word not in sys.argv]:
        hand_on(taken, os.environ[PROJECT])


def attach_to_backend(module: ModuleType) -> None:
    project, options = json.loads(os.environ.get(VARIABLE, "[null, []]"))
    if not options or not (project == os.environ[PROJECT] if project else script_imports_torch()):
        return
    run_setup = module._BuildMetaBackend.run_setup

    def run_with_options(*args: Any, **kwargs: Any) -> Any:
        sys.argv[1:1] = options
        return run_setup(*args, **kwargs)

    module._BuildMetaBackend.run_setup = run_with_options
    say(f"setup.py gets {shlex.join(options)}, which would have been dropped on the way")


def attach(module: ModuleType) -> None:
    (attach_to_develop if module.__name__.endswith(".develop") else attach_to_backend)(module)


def prepare() -> Callable[[ModuleType], None]:
    return attach
