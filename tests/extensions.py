"""Small real shared objects that stand for PyTorch and for extensions, and packages that hold them.

The system's loader takes them as it takes the real ones, and each links in a few milliseconds.
"""

import csv
import json
import struct
import subprocess
import sysconfig
from pathlib import Path

from machine import SITE, fake_torch, write

SUFFIX = sysconfig.get_config_var("EXT_SUFFIX")
CHECK_FAIL = {
    "new": "_ZN3c104failERKNSt7__cxx1112basic_stringIcSt11char_traitsIcESaIcEEE",
    "old": "_ZN3c104failERKSs",
}


LINKED = {}  # most tests start from the same few files


def symbol_of(release):
    """A function that only this release of PyTorch has."""
    name = "of" + release.replace(".", "_")
    return f"_ZN3c10{len(name)}{name}Ev"


def fatbin(targets, ptx=(8, 5)):
    """'80 90a 90+PTX' as a .nv_fatbin section lists them. tests/real compares with nvcc's own."""
    images = b""
    for target in targets.split():
        name = target.removesuffix("+PTX")
        flags = {"a": 1 << 20, "f": 1 << 21}.get(name[-1], 0)
        kind, number = 2 if name == target else 1, int(name.rstrip("af"))
        images += struct.pack("<HHIQ8xHHI8xQ24x", kind, 257, 64, 8, ptx[1], ptx[0], number, flags)
    return struct.pack("<IHHQ", 0xBA55ED50, 1, 16, len(images)) + images


def shared_object(path, defines=(), uses=(), links=(), gpu=b"", code="", flags=()):
    lines = [f"void {name}(void) {{}}" for name in defines]
    lines += [f"void {name}(void); void use_{name}(void) {{ {name}(); }}" for name in uses]
    if gpu:
        numbers = ",".join(map(str, gpu))
        lines.append(f'__attribute__((section(".nv_fatbin"))) const char gpu[] = {{{numbers}}};')
    path.parent.mkdir(parents=True, exist_ok=True)
    path.unlink(missing_ok=True)
    words = ["cc", "-shared", "-fPIC", "-nostdlib", "-o", path, "-xc", "-", "-xnone"]
    soname = [f"-Wl,-soname,{path.name}"] if path.name.startswith("lib") else []
    source = "\n".join([*lines, code]).encode()
    key = (
        path.name,
        source,
        *flags,
        *(link.read_bytes() if isinstance(link, Path) else link for link in links),
    )
    if key not in LINKED:
        subprocess.run(
            [*words, *soname, "-Wl,--no-as-needed", *links, *flags], input=source, check=True
        )
        LINKED[key] = path.read_bytes()
    return write(path, LINKED[key])


def record(site, name, version, files, requires=(), tag="cp3-cp3-linux_x86_64", **texts):
    """Writes the .dist-info of files that are in place. `texts` are more files for it."""
    info = site / f"{name}-{version}.dist-info"
    needs = "".join(f"Requires-Dist: {requirement}\n" for requirement in requires)
    texts = {
        "METADATA": f"Metadata-Version: 2.1\nName: {name}\nVersion: {version}\n{needs}",
        "WHEEL": f"Wheel-Version: 1.0\nRoot-Is-Purelib: false\nTag: {tag}\n",
        "INSTALLER": "pip\n",
        "RECORD": "",
        **{key.replace("direct_url", "direct_url.json"): text for key, text in texts.items()},
    }
    for key, text in texts.items():
        files = [*files, write(info / key, text if isinstance(text, str) else json.dumps(text))]
    with (info / "RECORD").open("w", newline="") as listing:
        csv.writer(listing).writerows([file.relative_to(site), "", ""] for file in files)
    return info


def install_torch(venv, release="2.7.1", cuda="12.6", abi="new"):
    """It replaces the one that is there, with its CUDA runtime."""
    site = venv / SITE
    subprocess.run(
        ["rm", "-rf", site / "torch", site / "nvidia", *site.glob("torch-*")], check=True
    )
    torch = fake_torch(site, cuda)
    write(torch / "version.py", f"__version__ = '{release}'\ncuda = {cuda!r}\n")
    write(torch / "symbol", symbol_of(release))
    write(
        torch / "__init__.py",
        "import ctypes\n"
        "ctypes.CDLL(__path__[0] + '/lib/libtorch_global_deps.so', ctypes.RTLD_GLOBAL)\n"
        f"ctypes.CDLL(__path__[0] + '/_C{SUFFIX}')\n",
    )
    own = [shared_object(torch / "lib/libc10.so", [symbol_of(release), CHECK_FAIL[abi]])]
    runtime = []
    if cuda:
        own.append(shared_object(torch / "lib/libc10_cuda.so"))
        runtime = [
            shared_object(site / f"nvidia/runtime/lib/libcudart.so.{cuda[:2]}", ["cudaFree"])
        ]
    path = ["-Wl,-rpath,$ORIGIN/lib:$ORIGIN/../../nvidia/runtime/lib"]
    shared_object(torch / "lib/libtorch_global_deps.so", links=runtime, flags=path)
    shared_object(torch / f"_C{SUFFIX}", links=own, flags=path)
    record(site, "torch", release, [torch / "__init__.py"])


def extension_file(venv, path, uses=(), links=(), **how):
    """Built against the PyTorch that the environment has now."""
    torch = venv / SITE / "torch"
    uses, links = [(torch / "symbol").read_text(), *uses], [torch / "lib/libc10.so", *links]
    return shared_object(venv / SITE / path, uses=uses, links=links, **how)


def install_extension(venv, name="ext", package=(), **how):
    file = extension_file(venv, f"{name}/_C{SUFFIX}", **how)
    record(venv / SITE, name, **{"version": "1.0", "files": [file], **dict(package)})
    return file


def loads(machine, venv, *files, **env):
    """What really happens to those files after `import torch`."""
    code = "import ctypes, sys, torch\nfor file in sys.argv[1:]: ctypes.CDLL(file)"
    return machine.run(venv / "bin/python", "-Bc", code, *files, status=None, **env).returncode == 0
