"""Lean headers keep the meaning: small headers in PyTorch's place, and the real g++."""

import pytest
from machine import SITE, torch_include, write

# The file compiles only if this is taken out, so a pass shows that it was compiled lean.
UNREACHABLE = "#ifndef WHOLE\nnamespace at { inline void never_named() { return 1; } }\n#endif\n"
PROGRAM = """\
#include <c10/library.h>
extern "C" int printf(const char *, ...);
{own}
int main() {{ printf("%d\\n", (int)({expression})); }}
"""

# Each has a near miss that would compile too: (library, the package's own text, an expression).
CASES = {
    "overload": ("namespace at { inline int f(long) { return 1; } inline int f(int) { return 2; } }", "", "at::f(0)"),
    "by-argument": ("namespace at { struct T {}; inline int f(T) { return 2; } }", "template <class X> int f(X) { return 1; }", "f(at::T{})"),
    "directive": ("namespace c10 { inline int f(int) { return 2; } } namespace at { using namespace c10; } namespace torch { using namespace at; }", "", "torch::f(1)"),
    "local-directive": ("namespace at::indexing { inline int f() { return 2; } }", "int f(int = 0, int = 0, ...); int g() { using namespace at::indexing; return sizeof(f(1)) + at::indexing::f(); }", "g()"),
    "other-name": ("namespace pybind { const int n = 2; }", "namespace py = pybind; int g() { namespace q = py; return q::n; }", "g()"),
    "inline-namespace": ("namespace at { inline namespace v1 { constexpr int n = 2; } namespace { constexpr int m = 3; } }", "", "at::n + at::m"),
    "specialisation": ("namespace at { struct A {}; using B = A; template <class> struct S { enum { n = 1 }; }; template <> struct S<B> { enum { n = 2 }; }; }", "", "at::S<at::A>::n"),
    "negated-class": ("namespace at { struct A {}; template <class, class> struct Is { using no = void; }; template <class T, class = void> struct S { enum { n = 1 }; }; template <class T> struct S<T, typename Is<A, T>::no> { enum { n = 2 }; }; }", "", "at::S<int>::n"),
    "detected-member": ("namespace at { struct T { void size(); }; template <class X> auto has(X x, int) -> decltype(x.size(), 0) { return 2; } template <class X> int has(X, ...) { return 1; } }", "", "at::has(at::T{}, 0)"),
    "detected-conversion": ("namespace at { struct Out {}; struct Value { Value(int) {} }; inline int operator<<(Out, const Value &) { return 0; } template <class X> auto has(X x, int) -> decltype(Out{} << x) { return 2; } template <class X> int has(X, ...) { return 1; } }", "", "at::has(1, 0)"),
    "layout": ("namespace at { struct T { virtual void a() {} long b; int (*c)(int); struct { char d[9]; } e; enum K { L } f; int g : 3, h : 30; }; }", "", "sizeof(at::T)"),
    "override": ("namespace at { struct B { virtual int f() { return 1; } int g() { return f(); } }; struct D : B { int f(); }; inline int D::f() { return 2; } }", "", "at::D().g()"),
    "constructor": ("namespace at { struct B { int n = 1; B() : n{2} {} B(int m); ~B() {} }; inline B::B(int m) : n(m) {} struct D : B { using Base = B; using Base::Base; }; }", "", "at::D(3).n + at::B().n"),
    "registrars": ("namespace jit { inline int count; struct R { R(int n) { count += n; } }; const int one = 1; static R a(one); static R b{2}; inline R c = 4; struct S { static inline R d{8}; }; __attribute__((constructor)) static void e() { count += 16; } }", "", "jit::count"),
    "range": ("namespace at { struct L { int n[2] = {1, 2}; }; inline int *begin(L &l) { return l.n; } inline int *end(L &l) { return l.n + 2; } }", "int g() { int s = 0; for (int n : at::L()) s += n; return s; }", "g()"),
    "enumerator": ("namespace at { enum Kind { One = 1, Two }; }", "using namespace at;", "Two"),
    "shadow-ends": ("namespace at { constexpr int n = 2; inline int f() { { int n = 5; (void)n; } return n; } inline int g(int m = 3 * n) { return m; } } constexpr int n = 1;", "", "at::f() + at::g()"),
    "friend": ("namespace at { class T { int n = 2; friend struct R; friend int f(T t) { return t.n; } }; struct R { static int get(T t) { return t.n; } }; }", "", "at::R::get({}) + f(at::T())"),
    "literals": ('namespace at { inline const char *a() { return R"x(}" ; )x"; } inline char b() { return \'}\'; } constexpr int n = 1\'000; }', "", "at::n"),
    "pragmas": ("namespace at { inline void f() {\n#pragma GCC unroll 2\nfor (int i = 0; i < 2; i++); }\n#pragma pack(1)\ninline void g() {} struct T { char a; long b; }; }", "", "sizeof(at::T)"),
    "lines": ("namespace at { inline void f() {\n\n} inline int g(int line = __builtin_LINE()) { return line; } inline int h() { return g(); } }", "", "at::h()"),
    "block-using": ("namespace std { template <class X> int pick(X) { return 1; } } namespace c10 { struct A {}; inline int pick(A) { return 2; } } namespace at { struct T { int pick() { using std::pick; return pick(c10::A{}); } }; }", "", "at::T().pick()"),
    "braces": ("namespace at { template <class T> struct L { L(T, T) {} }; template <class T> int f(T, L<T>) { return 2; } struct Any { Any(long, long) {} }; inline int f(double, Any) { return 1; } }", "", "at::f(1, {2, 3})"),
    "data-in-parentheses": ("namespace at { struct B; using Big = long; struct T { Big (B::*p); at::Big (q); }; }", "", "sizeof(at::T)"),
    "reopened": ("namespace at { inline namespace v1 {} namespace v1 { constexpr int n = 2; } }", "", "at::n"),
    "instantiated": ("namespace at { template <class T> struct S { int f(); }; template <class T> int S<T>::f() { return 2; } }", 'template struct at::S<int>; extern "C" int _ZN2at1SIiE1fEv();', "_ZN2at1SIiE1fEv()"),
    "standard-library": ("#include <map>\n#include <sstream>\n#include <tuple>\n", "int g() { std::map<int, std::string> m{{1, \"ab\"}}; std::ostringstream s; for (auto &[k, v] : m) s << k << v; return s.str().size(); }", "g()"),
}  # fmt: skip


@pytest.fixture
def build(machine):
    machine.toolkit("12.6")
    venv = machine.venv(cuda="12.6", activate=True)

    def compile_and_run(library, own, expression, *flags, header="c10/library.h", **env):
        write(venv / SITE / "torch/include/c10/library.h", f"#include <{header}>\n")
        write(venv / SITE / "torch/include" / header, f"{library}\n{UNREACHABLE}")
        write(machine.work / "a.cpp", PROGRAM.format(own=own, expression=expression))
        words = ["-std=c++17", torch_include(venv), *flags, "-c", "a.cpp", "-o", "a.o"]
        code = '"$CXX" "$@" && g++ a.o && ./a.out'
        return machine.shim("run", "--", "sh", "-c", code, "sh", *words, status=None, **env)

    return compile_and_run


@pytest.mark.parametrize("case", CASES)
def test_a_lean_program_prints_the_same(build, case):
    whole, lean = build(*CASES[case], "-DWHOLE", NVCC_SHIM_SPEED="off"), build(*CASES[case])
    assert whole.returncode == 0, whole.stderr
    assert lean.stdout == whole.stdout, lean.stderr


@pytest.mark.parametrize("setting", [{"NVCC_SHIM_SPEED": "off"}, {"NVCC_SHIM_HEADERS": "keep"}])
def test_each_setting_keeps_the_whole_headers(build, setting):
    assert "never_named" in build(*CASES["overload"], **setting).stderr


@pytest.mark.parametrize("flag", ["--coverage", "-flto", "-gsplit-dwarf", "-g3", "-save-temps"])
def test_a_flag_with_another_input_or_output_is_left_to_the_compiler(build, flag):
    assert "never_named" in build(*CASES["overload"], flag).stderr


def test_an_operator_that_only_a_conversion_reaches_is_compiled_whole(build):
    library = CASES["detected-conversion"][0]
    result = build(library, "", "(at::Out{} << 1) + 2", "-DWHOLE", NVCC_SHIM_VERBOSE=1)
    assert result.stdout == "2\n" and "compiled as asked" in result.stderr


def test_code_of_the_interpreter_that_is_needed_after_all_stays_lean(build):
    library = "namespace at { inline int boxed() { return 2; } }"
    assert build(library, "", "at::boxed()", header="ATen/core/ivalue.h").stdout == "2\n"


def test_the_errors_are_those_of_the_command_as_asked(build):
    case = ("", "int f() { return unknown; }", "0", "-DWHOLE")
    lean, asked = build(*case), build(*case, NVCC_SHIM_SPEED="off")
    assert lean.returncode == 1 and lean.stderr[-200:] == asked.stderr[-200:]


def test_warnings_and_the_list_of_headers_are_kept_and_nothing_else(build, machine):
    result = build("#warning early\n", "int f() { int late; return 0; }", "0", "-Wall", "-MMD")
    assert 0 < result.stderr.index("early") < result.stderr.index("late")
    assert (machine.work / "a.d").read_text().startswith("a.o: a.cpp")
    assert "c10/library.h" in (machine.work / "a.d").read_text()
    assert not list((machine.root / "tmp").iterdir())
