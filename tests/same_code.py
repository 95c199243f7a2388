"""Compares two objects by their GPU code and their host functions. cuobjdump must be on PATH."""

import re
import subprocess

# Weak copies of inline functions and templates from PyTorch and the C++ library.
LIBRARY_SYMBOL = re.compile(
    r"_Z[A-Z]*?(S[tabsiod]|3c10|2at|5torch|6caffe2|8pybind11|9__gnu_cxx|3ska|3fmt)|pybind11_"
    r"|_ZnwmPv$|_ZdlPvS_$"  # placement new and delete, from <new>
)
# nvcc makes the names of a file's private things from its path and its own process number.
PATH_HASH = re.compile(
    r"(?<=_GLOBAL__N__)[0-9a-f]{8}|(?<=_INTERNAL_)[0-9a-f]{8}|tmpxft_\w+?_\d+_\d+"
)
# Where a constant or a neighbour lies is no part of a function.
PLACE = re.compile(r"(\.LC|\.rodata|\.text|\.bss|\.data|\.nv|CSWTCH)\S*")


def listing_of(*words):
    result = subprocess.run(words, check=False, capture_output=True, text=True)
    return PATH_HASH.sub("", result.stdout)


def gpu_functions(path):
    listing = listing_of("cuobjdump", "--dump-sass", path)
    found = {}
    for target, code in re.findall(r"code for (\w+)(.*?)(?=code for |\Z)", listing, re.DOTALL):
        for name, text in re.findall(r"Function : (\S+)(.*?)\n\s*\.{8,}\n", code, re.DOTALL):
            found[f"{target} {name}"] = text.splitlines()
    return found


def instructions(text):
    """Without the padding. An address that the linker fills in is told by its symbol."""
    text = re.sub(r"<\S+>(?=\n\s*R_)|-?0x\w+(?=\(%rip\))", "", text)
    lines = [" ".join(line.split()) for line in text.splitlines()]
    lines = [PLACE.sub(r"\1", line) if line.startswith("R_") else line for line in lines]
    return [line for line in lines if not re.search(r"\bnop|xchg %ax,%ax", line)]


def host_functions(path):
    listing = listing_of("objdump", "-dr", "--no-show-raw-insn", "--no-addresses", path)
    found = re.findall(r"^<(\S+)>:\n(.*?)\n$", listing + "\n", re.DOTALL | re.MULTILINE)
    return {name: instructions(text) for name, text in found if not LIBRARY_SYMBOL.match(name)}


def own_symbols(path):
    """What it offers to other files. A weak copy is there only where a call was not inlined."""
    rows = map(str.split, listing_of("nm", "--defined-only", "--extern-only", path).splitlines())
    return {name for _, kind, name in rows if kind not in "WVu"}


def differences(one, other):
    """The names whose code differs, or that only one side has."""
    return sorted(name for name in one.keys() | other.keys() if one.get(name) != other.get(name))
