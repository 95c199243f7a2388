#include "shim/toolkit/toolkits.h"

#define LIMITS_HEADER "crt/host_config.h"
#define MATH_HEADER "crt/math_functions.h"

Version headers_version(const char *include)
{
    return answer_header_version(
        file_head(path_join(include, RUNTIME_HEADER), 16 * (size_t)KIB).text);
}

Toolkit *toolkit_inspect(const char *nvcc)
{
    Toolkit *toolkit = NEW(Toolkit);
    toolkit->nvcc = nvcc;
    layout_detect(toolkit);
    toolkit->version = headers_version(toolkit->include);
    if (!is_program(nvcc))
        toolkit->defect = "its nvcc is gone";
    else if (!toolkit->version.major)
        toolkit->defect = "it has no headers (" RUNTIME_HEADER ")";
    else if (!path_exists(layout_cicc(toolkit)))
        toolkit->defect = "it has no cicc";
    return toolkit;
}

static const char *ptxas_of(const Toolkit *toolkit)
{
    return path_join(path_parent(toolkit->nvcc), "ptxas");
}

static const char *stamp_of(const Toolkit *toolkit)
{
    return digest(STRINGS(toolkit->nvcc, file_stamp(toolkit->nvcc),
                          file_stamp(layout_cicc(toolkit)), file_stamp(ptxas_of(toolkit)),
                          file_stamp(path_join(toolkit->include, RUNTIME_HEADER)),
                          file_stamp(path_join(toolkit->include, LIMITS_HEADER)),
                          file_stamp(path_join(toolkit->include, MATH_HEADER))));
}

const char *visited_with(const char *script)
{
    const char *earlier = variable(VISITED_VARIABLE);
    return CONCAT(VISITED_VARIABLE, "=", earlier ? earlier : "", digest(STRINGS(script)), ":");
}

Strings toolkit_probe_variables(const Toolkit *toolkit)
{
    return STRINGS("NVCC_PREPEND_FLAGS", "NVCC_APPEND_FLAGS", "NVCC_SHIM_DISABLE=1",
                   visited_with(toolkit->nvcc));
}

static Outcome ask(const Toolkit *toolkit, const char *request)
{
    return child_probe(STRINGS(toolkit->nvcc, request), toolkit_probe_variables(toolkit));
}

static const char *mixed(Toolkit *toolkit, Version own, const char *part, Version other)
{
    toolkit->is_mixed = true;
    return format("it is mixed: nvcc is %s but %s %s", version_text(own), part,
                  version_text(other));
}

/* Whether the failure may pass, and so says nothing about the toolkit. */
static bool is_lost(const Outcome *outcome)
{
    return outcome_was_cut_short(outcome) || strstr(outcome->text, "Could not open output file");
}

static const char *failure(const char *what, const Outcome *outcome)
{
    Problem *full = disk_problem("its files", TEMPORARY_DISK, outcome->text);
    return format("%s: %s", what, full ? full->what : outcome_text(outcome));
}

/* Returns the defect, if one shows. */
static const char *probe(Toolkit *toolkit)
{
    Outcome answer = ask(toolkit, "--version");
    Version own = answer_version(answer.text);
    if (!answer.succeeded)
        return failure("its nvcc --version fails", &answer);
    if (!own.major)
        return "its nvcc --version names no release";
    if (version_compare(own, toolkit->version) != 0)
        return mixed(toolkit, own, "the headers are", toolkit->version);

    /* cicc answers no question, but holds the line with which it signs its PTX. */
    Outcome signature = child_probe(
        STRINGS("grep", "-aom1", "Cuda compilation tools, release [0-9.]*", layout_cicc(toolkit)),
        (Strings){0});
    Outcome ptxas = child_probe(STRINGS(ptxas_of(toolkit), "--version"), (Strings){0});
    Version assembler = answer_version(ptxas.text), cicc = answer_version(signature.text);
    /* A newer ptxas reads what this nvcc makes, and some projects put one here on purpose. */
    if (assembler.major && version_compare(assembler, own) < 0)
        return mixed(toolkit, own, "ptxas is", assembler);
    /* pip pairs any nvidia-nvvm with any nvidia-cuda-nvcc, and ptxas reads no PTX newer than it. */
    if (cicc.major && version_compare(cicc, assembler.major ? assembler : own) > 0)
        return mixed(toolkit, own, "cicc (nvvm) is", cicc);

    Outcome help = ask(toolkit, "--help"), listed = ask(toolkit, "--list-gpu-code");
    if (!listed.succeeded && !is_lost(&listed))
        listed = ask(toolkit, "--list-gpu-arch");
    const Outcome *lost = is_lost(&help) || help.error ? &help : &listed;
    if (is_lost(lost) || lost->error)
        return failure("its nvcc does not list its targets", lost);
    toolkit->targets = answer_targets(own, help.text, listed.succeeded ? listed.text : "");
    return NULL;
}

/* Only a toolkit that works is remembered, by its targets. */
bool toolkit_ask(Toolkit *toolkit)
{
    if (toolkit->defect || toolkit->stamp)
        return !toolkit->defect;
    toolkit->stamp = stamp_of(toolkit);
    const char *name = CONCAT("toolkit-", digest(STRINGS(toolkit->nvcc)));
    const char *targets = cache_load(name, toolkit->stamp);
    if (targets)
        archs_parse(targets, &toolkit->targets);
    else if ((toolkit->defect = probe(toolkit)))
        return false;
    else
        cache_store(name, toolkit->stamp, archs_text(toolkit->targets, " "));
    answer_host_limits(toolkit, file_text(path_join(toolkit->include, LIMITS_HEADER), MIB));
    toolkit->is_script = program_kind(toolkit->nvcc) == PROGRAM_SCRIPT;
    return true;
}

Toolkit *toolkit_open(const char *nvcc)
{
    Toolkit *toolkit = toolkit_inspect(nvcc);
    toolkit_ask(toolkit);
    return toolkit;
}

bool toolkit_supports(const Toolkit *toolkit, Arch arch)
{
    return archs_have(toolkit->targets, arch);
}

const char *toolkit_title(const Toolkit *toolkit)
{
    return CONCAT(toolkit->version.major ? version_text(toolkit->version) : "nvcc", " in ",
                  toolkit->root);
}
