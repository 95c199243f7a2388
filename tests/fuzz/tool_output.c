/* What nvcc, its headers, a host compiler, nvidia-smi and a failed build say. */
#include "shim/cure/hints.h"
#include "shim/host/compiler.h"
#include "shim/system/gpu.h"
#include "shim/toolkit/answers.h"
#include "tests/fuzz/fuzz.h"

void fuzz(const char *text, size_t size)
{
    Toolkit toolkit = {.version = answer_version(text)};
    answer_header_version(text);
    answer_host_limits(&toolkit, text);
    Archs targets = answer_targets(toolkit.version, text, text + size / 2);
    EACH (target, targets)
        assert(arch_same(arch_parse(arch_name("", *target)), *target));
    assert(compiler_parse(text).family);
    Machine machine = machine_parse(text, text);
    gpus_visible(machine.gpus, text + size / 2);
    archs_text(machine_archs(&machine), " ");
    hints_for(text);
    is_source_error(text);
}
