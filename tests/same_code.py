"""Compares two objects by their GPU code and their host functions. cuobjdump must be on PATH."""

import bisect
import re
import subprocess
import tempfile
from pathlib import Path

# Weak copies of inline functions and templates from PyTorch and the C++ library.
LIBRARY_SYMBOL = re.compile(
    r"_Z[A-Z]*?(S[tabsiod]|3c10|2at|5torch|6caffe2|8pybind11|9__gnu_cxx|3ska|3fmt)|pybind11_"
    r"|_ZnwmPv$|_ZdlPvS_$"  # placement new and delete, from <new>
)
# nvcc makes the names of a file's private things from its path and its own process number.
PATH_HASH = re.compile(
    r"(?<=_GLOBAL__N__)[0-9a-f]{8}|(?<=_INTERNAL_)[0-9a-f]{8}|tmpxft_\w+?_\d+_\d+"
    r"|(?<=_cu_)[0-9a-f]{8}_\d+"
)
# Where a constant or a neighbour lies is no part of a function.
PLACE = re.compile(r"(\.LC|\.rodata|\.text|\.bss|\.data|\.nv|CSWTCH)\S*")
# objdump takes quadratic time over a section for each function, and addresses repeat in them.
ONE_SECTION = "SECTIONS { .text : { *(.text .text.*) } }"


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


def without_idle_jumps(rows):
    """Like a nop, a jump to the next instruction is there for a debugger to stop at."""

    def is_idle(row, following):
        jump = re.match(r"jmp +(\w+) <", row[1])
        return jump and row[0] < int(jump[1], 16) <= following[0]

    return [row for row, after in zip(rows, [*rows[1:], (0, "")]) if not is_idle(row, after)]


def instructions(text, names):
    """Without the padding, so a jump is told by the number of the instruction that it reaches."""

    def private_function(match):
        # A call counts from its own end, four bytes on.
        return names.get(int(match[1], 16) + 4, [match[0]])[0]

    # An address that the linker fills in is told by its symbol, on the next line.
    text = re.sub(r"\w+ <\S+>(?=\n\s*\w+: R_)|-?0x\w+(?=\(%rip\))", "", text)
    text = re.sub(r"\.text([-+]0x\w+)", private_function, text)
    rows = re.findall(r"^\s*(\w+):\s(?!.*(?:\bnop|xchg +%ax,%ax))(.*)", text, re.MULTILINE)
    rows = without_idle_jumps([(int(address, 16), line) for address, line in rows])
    addresses = [address for address, _ in rows]

    def target(match):
        address = int(match[1], 16)
        if addresses[0] <= address <= addresses[-1]:
            return f"#{bisect.bisect_left(addresses, address)}"
        return names.get(address, [match[2]])[0]

    lines = [" ".join(re.sub(r"(\w+) <([^>+]+)\S*>", target, line).split()) for _, line in rows]
    return [PLACE.sub(r"\1", line) if line.startswith("R_") else line for line in lines]


def host_functions(path, with_libraries=False):
    """The package's own. A constructor with two names is there under each."""
    with tempfile.TemporaryDirectory() as folder:
        script, merged = Path(folder, "script"), Path(folder, "merged.o")
        script.write_text(ONE_SECTION)
        words = ["ld", "-r", "--force-group-allocation", "-T", script, path, "-o", merged]
        subprocess.run(words, check=True)
        symbols = listing_of("objdump", "-t", merged)
        listing = listing_of("objdump", "-dr", "--no-show-raw-insn", "-j", ".text", merged)
    names = {}
    for address, name in sorted(re.findall(r"(?m)^(\w+) .*F \.text\s.* (\S+)$", symbols)):
        names.setdefault(int(address, 16), []).append(name)
    return {
        name: instructions(text, names)
        for address, text in re.findall(r"(?ms)^(\w+) <\S+>:\n(.*?)\n$", listing + "\n")
        for name in names[int(address, 16)]
        if with_libraries or not LIBRARY_SYMBOL.match(name)
    }


def own_symbols(path):
    """What it offers to other files. A weak copy is there only where a call was not inlined."""
    rows = map(str.split, listing_of("nm", "--defined-only", "--extern-only", path).splitlines())
    return {name for _, kind, name in rows if kind not in "WVu"}


def differences(one, other):
    """The names whose code differs, or that only one side has."""
    return sorted(name for name in one.keys() | other.keys() if one.get(name) != other.get(name))


def changed_host_functions(asked, fast):
    """For objects built without optimisation. One may lack a library's unused ones."""
    one, other = (host_functions(path, with_libraries=True) for path in (asked, fast))
    assert one and other
    both = one.keys() & other.keys()
    return [
        name for name in differences(one, other) if name in both or not LIBRARY_SYMBOL.match(name)
    ]
