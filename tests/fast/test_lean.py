"""headers = lean, on a small imitation of PyTorch's headers and a fake nvcc."""

import re
import shutil
import signal
from pathlib import Path

import pytest
from machine import HALF_MACROS, write

API = "torch/csrc/api/include"
OPERATORS = ["add", "and", "empty", "empty_like", "var", "zeros"]
ATEN = ["DeviceGuard", "Functions", "NativeFunctions", "TensorIndexing", "Uses", "core/ivalue"]
EXTENSION = "#include <torch/extension.h>\n"


def includes(*names):
    return "".join(f"#include <{name}>\n" for name in names)


HEADERS = {
    "torch/extension.h": includes("torch/all.h", "torch/python.h"),
    f"{API}/torch/torch.h": includes("torch/all.h"),
    f"{API}/torch/all.h": includes("torch/nn.h", "torch/types.h", "torch/version.h", "torch/new.h"),
    f"{API}/torch/nn.h": includes("torch/version.h", "torch/arg.h"),
    f"{API}/torch/arg.h": "#define TORCH_ARG(x)\n",
    f"{API}/torch/version.h": "#define TORCH_VERSION_MAJOR 2\n",
    f"{API}/torch/types.h": includes("ATen/ATen.h", "torch/library.h"),
    f"{API}/torch/python.h": "#define TORCH_BINDS 1\n",
    "torch/library.h": "#define TORCH_LIBRARY(a, b)\n",
    "ATen/ATen.h": includes(*[f"ATen/{name}.h" for name in ATEN]),
    "ATen/Uses.h": "Tensor add(); inline Tensor f() { return at::empty(native::zeros()); }\n",
    "ATen/DeviceGuard.h": includes("ATen/core/IListRef.h") + "device_of(ITensorListRef t);\n",
    "ATen/core/IListRef.h": includes("ATen/core/ivalue.h"),
    "ATen/core/ivalue.h": "#define TORCH_FORALL_TAGS\n",
    "ATen/native/Inside.h": "namespace at::native { inline Tensor g() { return add(); } }\n",
    "ATen/Functions.h": includes(*[f"ATen/ops/{name}.h" for name in OPERATORS])
    + "inline Tensor var(Tensor t, int dim) { return at::var(t, {dim}); }\n",
    "ATen/NativeFunctions.h": includes(*[f"ATen/ops/{name}_native.h" for name in OPERATORS]),
}


@pytest.fixture
def words(machine):
    machine.toolkit("12.6", on_path=True)
    machine.env["NVCC_SHIM_HEADERS"] = "lean"
    include = machine.root / "include"
    for name, text in HEADERS.items():
        write(include / name, text)
    write(machine.work / "a.cu", EXTENSION)
    return [f"-I{include}", f"-I{include / API}", "-c", "a.cu"]


def lean_folder(machine, call):
    folder = Path(call.args[0].removeprefix("-I"))
    return folder if folder.parent == machine.state / "lean" else None


def compiled(machine, words, source, **how):
    write(machine.work / "a.cu", source)
    return lean_folder(machine, machine.compile(*words, **how))


def listed(path):
    return re.findall(r"#include <(?:ATen/ops/)?(.*)\.h>", path.read_text())


def test_it_is_off_by_default(machine, words):
    assert machine.compile(*words, NVCC_SHIM_HEADERS=None).args == words
    assert not (machine.state / "lean").exists()


def test_only_known_parts_go_and_the_change_is_told(machine, words):
    call = machine.compile(*words)
    folder = lean_folder(machine, call)
    assert call.args == [f"-I{folder}", f"-I{folder / API}", *words]
    assert "headers = lean" in call.stderr and "headers = lean" in machine.shim("log").stdout
    assert listed(folder / "torch/extension.h") == ["torch/all", "torch/csrc/python_headers"]
    kept = ["ATen/Parallel", "torch/types", "torch/version", "torch/new"]
    assert listed(folder / API / "torch/all.h") == kept
    assert listed(folder / API / "torch/types.h") == ["ATen/ATen"]
    assert listed(folder / "ATen/NativeFunctions.h") == ["zeros_native"]
    assert "#include <ATen/Uses.h>" in (folder / "ATen/ATen.h").read_text()
    assert not {"ATen/TensorIndexing", "ATen/core/ivalue"} & set(listed(folder / "ATen/ATen.h"))
    assert (folder / "ATen/DeviceGuard.h").read_text().strip() == "device_of(TensorList t);"
    lines = filter(None, (folder / "ATen/Functions.h").read_text().splitlines())
    assert list(lines) == HEADERS["ATen/Functions.h"].splitlines()[2::2]


@pytest.mark.parametrize(
    ("code", "operators"),
    [
        ("torch::zeros(1);", {"zeros"}),
        ("using namespace at; add_out(a, b, c);", {"add"}),
        ("at::__iand__(a, b); at::empty_like(a);", {"and", "empty_like"}),
        ("#define CALL(op) at::op##_out\nCALL(add)", {"add"}),
        ('// zeros\n/* add */ f("zeros \\" add", R"x(\n)" zeros)x");', set()),
        ("f(1'000, '\"', zeros);", {"zeros"}),
        ("#if 0\nit's off\n#endif\nzeros", {"zeros"}),
        ('#include "sub/own.h"', {"add"}),
        ("#ifdef TORCH_VERSION_MAJOR\n#endif", set()),
        ("x.data<float>(); int nn, py; // PYBIND11_MODULE", set()),
    ],
)
def test_the_operators_that_a_source_names_stay(machine, words, code, operators):
    write(machine.work / "sub/own.h", '#include "own.h"\n #  include "../sub/deep.h"\n')
    write(machine.work / "sub/deep.h", "at::add(a, b);")
    folder = compiled(machine, words, EXTENSION + code)
    assert set(listed(folder / "ATen/Functions.h")) == operators | {"empty", "var"}


@pytest.mark.parametrize("header", ["torch/torch.h", "torch/all.h", "torch/types.h", "ATen/ATen.h"])
def test_other_big_headers_and_files_saved_on_windows(machine, words, header):
    folder = compiled(machine, words, f'\ufeff#include "{header}"\r\nat::zeros(1);\r\n')
    assert listed(folder / "ATen/Functions.h") == ["empty", "var", "zeros"]


@pytest.mark.parametrize(
    ("code", "whole"),
    [
        ("TORCH_LIBRARY(a, m) {}", f"{API}/torch/types.h"),
        ("at::native::f();", "ATen/NativeFunctions.h"),
    ],
)
def test_a_name_keeps_its_part(machine, words, code, whole):
    folder = compiled(machine, words, EXTENSION + code)
    assert (folder / "torch/extension.h").exists() and not (folder / whole).exists()


@pytest.mark.parametrize(
    ("code", "stay"),
    [
        ("x.index ({mask});", True),
        ("x.index_put_({mask}, 0);", True),
        ("at::cat({a, b});", True),
        ("c10::List<int> list;", True),
        ("#include <ATen/core/IListRef.h>", True),
        ("#ifdef TORCH_FORALL_TAGS\n#endif", True),
        ("int index = 0; x[index] = device_of(y);", False),
    ],
)
def test_the_interpreters_values_stay_or_go_as_one(machine, words, code, stay):
    folder = compiled(machine, words, EXTENSION + code)
    assert (folder / "ATen/Functions.h").exists()
    assert (folder / "ATen/ATen.h").exists() == (folder / "ATen/DeviceGuard.h").exists() != stay


def test_a_native_header_keeps_what_it_calls_without_a_scope(machine, words):
    folder = compiled(machine, words, EXTENSION + "#include <ATen/native/Inside.h>\n")
    assert listed(folder / "ATen/NativeFunctions.h") == ["add_native", "zeros_native"]


@pytest.mark.parametrize(
    ("code", "reason"),
    [
        ("PYBIND11_MODULE(TORCH_EXTENSION_NAME, m) {}", "PYBIND11_MODULE"),
        ("#include <binds.h>", "py::"),
        ("namespace F = torch :: nn;", "torch::nn"),
        ("using namespace torch; autograd::Function<F> f;", "autograd::"),
        ("try {} catch (torch::TypeError &) {}", "torch::TypeError"),
        ("#ifdef TORCH_ARG\n#endif", "TORCH_ARG"),
        ("#if TORCH_BINDS\n#endif", "TORCH_BINDS"),
        ("#include HEADER", "a macro names a header"),
        ("\0 py::object o;", "cannot be read as text"),
    ],
)
def test_what_needs_the_whole_gets_it_in_one_compile(machine, words, code, reason):
    write(machine.work / "inc/binds.h", "void f(py::object);")
    write(machine.work / "a.cu", EXTENSION + code)
    call = machine.compile(*words, "-Iinc", NVCC_SHIM_VERBOSE=1)
    assert call.args == [*words, "-Iinc"] and reason in call.stderr


@pytest.mark.parametrize(
    "code",
    [
        'puts("%" PRIuPTR"(");\ntorch::nn::Linear a; // )"',
        'puts("a\\\r\nb"); torch::nn::Linear a;',
        "torch::n\\\nn::Linear a;",
    ],
)
def test_no_literal_or_continued_line_hides_code(machine, words, code):
    assert compiled(machine, words, EXTENSION + code) is None


def test_headers_are_found_as_the_compiler_finds_them_through_links(machine, words):
    write(machine.root / "real/x.h", "torch::nn::Linear a;\n")
    write(machine.root / "real/inner/a.h", '#include "../x.h"\n')
    write(machine.work / "x.h", "")
    (machine.work / "linked").symlink_to(machine.root / "real/inner")
    assert compiled(machine, words, EXTENSION + '#include "linked/a.h"\n') is None
    assert compiled(machine, words, EXTENSION + '#include "linked/../x.h"\n') is None
    assert compiled(machine, ["-Ilinked/..", *words], EXTENSION + "#include <x.h>\n") is None


def test_headers_that_include_each_other_through_links_are_read_once(machine, words):
    for name in "lr":
        (machine.work / name).symlink_to(".")
    write(machine.work / "a.h", '#pragma once\n#include "l/a.h"\n#include "r/a.h"\n')
    assert compiled(machine, words, EXTENSION + '#include "a.h"\n', seconds=20)


def test_names_on_the_command_line_count(machine, words):
    write(machine.work / "forced.h", "at::add(a, b);")
    folder = compiled(machine, [*words, "-include", "forced.h", "-DMAKE=zeros"], EXTENSION)
    assert {"add", "zeros"} <= set(listed(folder / "ATen/Functions.h"))


def test_other_commands_go_as_asked(machine, words):
    write(machine.work / "plain.cu", "#include <cstdio>\n")
    write(machine.work / "a.cpp", EXTENSION)
    for rest in ("-c plain.cu", "-c a.cpp", "-c a.cu plain.cu", "-E a.cu", "-M a.cu", "-c no.cu"):
        asked = [*words[:2], *rest.split()]
        assert machine.compile(*asked).args == asked


def test_it_needs_no_cures(machine, words):
    assert compiled(machine, words, EXTENSION, NVCC_SHIM_CURES="none")


FAILS_LEAN = 'case "$*" in */lean/*) echo lean-out; echo lean-err >&2; exit 2 ;; esac; '


@pytest.mark.parametrize("status", [0, 3])
def test_a_failed_try_is_not_shown(machine, words, status):
    fake = f"{FAILS_LEAN} echo whole-out; exit {status}"
    result = machine.nvcc(*words, FAKE_NVCC=fake, status=status)
    assert machine.calls()[1].args == words and len(machine.calls()) == 2
    assert result.stdout == "whole-out\n" and "lean-err" not in result.stderr
    assert ("needed the whole headers" in result.stderr) == (status == 0)


def test_a_good_try_shows_its_warnings(machine, words):
    assert "careful" in machine.compile(*words, FAKE_NVCC="echo careful >&2").stderr


def test_a_killed_try_is_the_last(machine, words):
    machine.nvcc(*words, FAKE_NVCC="kill -TERM $$", status=-signal.SIGTERM)
    assert len(machine.calls()) == 1


def test_a_cured_file_is_lean_too(machine, words):
    error = 'a.cu(2): error: no suitable conversion function from "__half" to "float" exists'
    fake = f"""case "$*" in *HALF_CONVERSIONS*) echo '{error}' >&2; exit 2 ;; esac"""
    machine.nvcc(*words, *HALF_MACROS, FAKE_NVCC=fake)
    assert HALF_MACROS[1] not in machine.calls()[-1].args
    assert [bool(lean_folder(machine, call)) for call in machine.calls()] == [True, False, True]


def test_a_folder_changes_its_name_and_never_its_content(machine, words):
    first = compiled(machine, words, EXTENSION)
    header = first / "ATen/Functions.h"
    text, written = header.read_text(), header.stat().st_mtime_ns
    assert compiled(machine, words, EXTENSION + "zeros") != first
    assert compiled(machine, words, EXTENSION + "int i;") == first
    assert header.stat().st_mtime_ns == written
    header.write_text("")
    assert compiled(machine, words, EXTENSION) == first and header.read_text() == text
    write(machine.root / "include/ATen/Functions.h", HEADERS["ATen/Functions.h"] + "int newer;")
    assert compiled(machine, words, EXTENSION) != first


def test_without_room_for_the_headers_it_compiles_as_asked(machine, words):
    machine.compile(*words)
    shutil.rmtree(machine.state / "lean")
    write(machine.state / "lean", "")
    call = machine.compile(*words)
    assert call.args == words and "cannot write the lean headers" in call.stderr
