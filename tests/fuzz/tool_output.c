/*
 * What nvcc, its headers, a host compiler and nvidia-smi say. Known answers are put beside the
 * input, which stands for whatever else a tool prints, and must be read back.
 */
#include "shim/host/host.h"
#include "shim/system/system.h"
#include "shim/toolkit/toolkits.h"
#include "tests/fuzz/fuzz.h"

static void check_toolkit(const char *noise, Version known)
{
    const char *release = CONCAT("release ", version_text(known), ", V1\n", noise);
    const char *header =
        format("#define CUDART_VERSION  %d\n#if __GNUC__ > %d\n#if (__clang_major__ >= 19)\n%s",
               known.major * 1000 + known.minor * 10, known.major, noise);
    Toolkit toolkit = {.version = answer_version(release)};
    answer_host_limits(&toolkit, header);
    assert(version_compare(toolkit.version, known) == 0);
    assert(version_compare(answer_header_version(header), known) == 0);
    assert(toolkit.newest_gcc == known.major && toolkit.newest_clang == 18);

    Archs targets = answer_targets(known, noise, CONCAT(noise, "\nsm_86\nsm_75\ncompute_86\n"));
    assert(archs_have(targets, (Arch){86}) && archs_have(targets, (Arch){75}));
    EACH (target, targets)
        assert(target == targets.at ||
               (target[-1].number <= target->number && !arch_same(target[-1], *target)));
}

static void check_compiler(const char *noise, Version known)
{
    Compiler compiler = compiler_parse(
        format("#define __clang_major__ %d\n#define __clang_minor__ %d\n#define __GNUC__ 4\n%s",
               known.major, known.minor, noise));
    if (!strstr(noise, "#define __") || !same(compiler.family, "other"))
        assert(same(compiler.family, "clang") && version_compare(compiler.version, known) == 0);
}

static void check_driver(const char *noise, Version known)
{
    const char *rows = CONCAT(noise, "\nGPU-own, NVIDIA A10, 610.43.02, 8.6\n");
    Machine machine =
        machine_parse(rows, CONCAT("CUDA UMD Version: ", version_text(known), " ", noise));
    assert(same(machine.driver, "610.43.02") && version_compare(machine.newest_cuda, known) == 0);
    Gpus last =
        gpus_visible(machine.gpus, CONCAT(format("%zu", machine.gpus.count - 1), ",-1,", noise));
    assert(last.count == 1 && same(last.at->name, "NVIDIA A10") && last.at->arch.number == 86);
}

void fuzz(const char *text, size_t size)
{
    Version known = {9 + (int)(size % 7), (int)(size % 11)};
    check_toolkit(text, known);
    check_compiler(text, known);
    check_driver(text, known);
    /* By itself the input has no right answer, but must do no harm. */
    answer_host_limits(&(Toolkit){.version = answer_version(text)}, text);
    answer_header_version(text);
    compiler_parse(text);
    gpus_visible(machine_parse(text, text).gpus, text + size / 2);
}
