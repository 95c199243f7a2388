from machine import write
from real_machine import dynamic_section, images

CMAKE = (
    "cmake_minimum_required(VERSION 3.18)\nproject(hello CUDA)\nadd_executable(hello hello.cu)\n"
)
MAKEFILE = """\
NVCC = $(CUDA_HOME)/bin/nvcc -gencode arch=compute_35,code=[sm_35,compute_35] -gencode arch=compute_80,code=sm_80
hello:
\t$(NVCC) -rdc=true -c hello.cu
\t$(NVCC) -dlink hello.o -o device.o
\tg++ -I$(CUDA_HOME)/include host.cpp hello.o device.o -L$(CUDA_HOME)/lib64 -Wl,-rpath,$(CUDA_HOME)/lib64 -lcudart -lcuda -o hello
"""


def test_a_makefile_with_separate_compilation_and_the_driver_stub(real, native_project):
    write(real.work / "Makefile", MAKEFILE)
    real.under_run("make")
    assert real.run("./hello").stdout.split()[0] == "12060"
    assert "sm_80" in images(real.work / "hello") and "stubs" not in dynamic_section(
        real.work / "hello"
    )


def test_one_file_serves_cuda_13_and_12_6(real):
    real.install("12.6")
    real.rc("[cuda 13]\nadd = -static-global-template-stub=false")
    for version in ("12.6", "13.0"):
        said = real.nvcc("-c", real.hello(), NVCC_SHIM_CUDA=version).stderr
        assert ("template-stub" in said) == (version == "13.0")


def test_a_command_that_needs_nothing_gives_the_same_bytes(real):
    (real.work / "link").mkdir()
    (real.work / "link/nvcc").symlink_to(real.system / "bin/nvcc")
    real.next_on_path(real.work / "link")
    for words in (["--version"], ["-ptx", "-o", "-", real.hello()], ["--no-such-flag"], []):
        direct, shimmed = (
            real.run(real.system / "bin/nvcc", *words, status=None),
            real.nvcc(*words, status=None),
        )
        assert (shimmed.returncode, shimmed.stdout, shimmed.stderr) == (
            direct.returncode,
            direct.stdout,
            direct.stderr,
        )


def test_doctor_is_content_and_its_test_compile_is_real(real):
    real.install("12.6")
    report = real.json("doctor", VIRTUAL_ENV=real.torch_venv())
    assert (report["findings"], report["test_compile"], report["toolkit"]["version"]) == (
        [],
        "passed",
        "12.6",
    )
    assert report["notes"] == [] and report["ways"]["path"]["works"]
    (finding,) = real.json("doctor", status=1, NVCC_APPEND_FLAGS="-include missing.h")["findings"]
    assert (finding["id"], finding["fix"]) == ("test-compile", "unset NVCC_APPEND_FLAGS")


def test_a_cmake_folder_is_not_mixed_after_a_pin_and_the_fix_works(real):
    real.install("12.6")
    real.hello()
    write(real.work / "CMakeLists.txt", CMAKE)
    build = "cmake -B build -G Ninja -DCMAKE_CUDA_ARCHITECTURES=35 && cmake --build build"
    real.sh(build)
    real.shim("pin", "12.6")
    (real.work / "hello.cu").touch()
    refused = real.sh(build, status=1).stdout
    assert "was set up for CUDA 13.0" in refused
    real.sh(f"{refused.split('fix:')[1].splitlines()[0]} && {build}")
    assert real.run("build/hello").stdout.split()[0] == "12060"
