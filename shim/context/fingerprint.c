#include "shim/context/contexts.h"

/* The cures and their headers change with the program, whose copies keep its size and time. */
static const char *own_identity(void)
{
    const char *program = own_program("nvcc");
    struct stat status;
    return program && stat(program, &status) == 0
               ? format("%lld %lld", (long long)status.st_size, (long long)status.st_mtime)
               : "";
}

const char *fingerprint(const Context *context)
{
    const Settings *settings = &context->settings;
    const Toolkit *toolkit = context->selection.toolkit;
    Strings parts = STRINGS(own_identity(), toolkit->stamp, settings_digest(settings, DRIVER_NVCC),
                            settings_value(settings, KEY_CURES));
    EACH (name, split("NVCC_PREPEND_FLAGS NVCC_APPEND_FLAGS NVCC_CCBIN TORCH_CUDA_ARCH_LIST", " "))
        PUSH(parts, variable(*name) ? variable(*name) : "");

    Machine machine = machine_detect(toolkit->root);
    const Compiler *usual = compiler_default(toolkit, true);
    strings_extend(&parts,
                   STRINGS(archs_text(machine_archs(&machine), " "),
                           version_text(machine.newest_cuda), usual ? compiler_title(usual) : ""));
    /* Which of them stands in depends on the command, so each counts. */
    EACH (program, compiler_drivers(toolkit))
        strings_extend(&parts, STRINGS(*program, file_stamp(*program)));
    return digest(parts);
}
