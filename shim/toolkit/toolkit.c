#include "shim/toolkit/toolkit.h"

#include "shim/base/child.h"
#include "shim/base/file.h"
#include "shim/base/path.h"
#include "shim/base/self.h"
#include "shim/base/state.h"
#include "shim/toolkit/answers.h"
#include "shim/toolkit/layout.h"

#define LIMITS_HEADER "crt/host_config.h"
#define MATH_HEADER "crt/math_functions.h"

enum { STAMP, LAYOUT, VERSION, TARGETS, NEWEST_GCC, NEWEST_CLANG, IS_SCRIPT, FIELDS };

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

static const char *record_name(const char *nvcc)
{
    return CONCAT("toolkit-", digest(STRINGS(nvcc)));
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

static int number_in(const char *field)
{
    return take_number(&field);
}

static bool load_facts(Toolkit *toolkit)
{
    Strings fields = cache_load(record_name(toolkit->nvcc));
    Toolkit loaded = {.nvcc = toolkit->nvcc, .asked = true};
    if (fields.count != FIELDS || !layout_restore(&loaded, number_in(fields.at[LAYOUT])))
        return false;
    loaded.stamp = stamp_of(&loaded);
    loaded.version = version_at(fields.at[VERSION]);
    loaded.newest_gcc = number_in(fields.at[NEWEST_GCC]);
    loaded.newest_clang = number_in(fields.at[NEWEST_CLANG]);
    loaded.is_script = number_in(fields.at[IS_SCRIPT]);
    Strings names = split(fields.at[TARGETS], " ");
    EACH (name, names)
        PUSH(loaded.targets, arch_parse(*name));
    if (!same(loaded.stamp, fields.at[STAMP]))
        return false;
    *toolkit = loaded;
    return true;
}

static void store_facts(const Toolkit *toolkit)
{
    Strings names = {0};
    EACH (target, toolkit->targets)
        PUSH(names, arch_name("", *target));
    cache_store(record_name(toolkit->nvcc),
                STRINGS(toolkit->stamp, format("%d", layout_number(toolkit)),
                        version_text(toolkit->version), join(names, " "),
                        format("%d", toolkit->newest_gcc), format("%d", toolkit->newest_clang),
                        format("%d", toolkit->is_script)));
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

/* cicc answers no question, but holds the line with which it signs its PTX. */
static Version cicc_release(const Toolkit *toolkit)
{
    Outcome found = child_probe(
        STRINGS("grep", "-aom1", "Cuda compilation tools, release [0-9.]*", layout_cicc(toolkit)),
        (Strings){0});
    return answer_version(found.text);
}

/* Returns the defect, if one shows. */
static const char *probe(Toolkit *toolkit)
{
    Outcome answer = ask(toolkit, "--version");
    Version own = answer_version(answer.text);
    if (!answer.succeeded)
        return format("its nvcc --version fails: %s", outcome_text(&answer));
    if (!own.major)
        return "its nvcc --version names no release";
    if (version_compare(own, toolkit->version) != 0)
        return mixed(toolkit, own, "the headers are", toolkit->version);

    /* A newer ptxas reads what this nvcc makes, and some projects put one here on purpose. */
    const char *ptxas = ptxas_of(toolkit);
    Version assembler =
        is_program(ptxas)
            ? answer_version(child_probe(STRINGS(ptxas, "--version"), (Strings){0}).text)
            : own;
    if (assembler.major && version_compare(assembler, own) < 0)
        return mixed(toolkit, own, "ptxas is", assembler);
    /* pip pairs any nvidia-nvvm with any nvidia-cuda-nvcc, and ptxas reads no PTX newer than it. */
    Version cicc = cicc_release(toolkit);
    if (cicc.major && version_compare(cicc, assembler.major ? assembler : own) > 0)
        return mixed(toolkit, own, "cicc (nvvm) is", cicc);

    Outcome help = ask(toolkit, "--help"), listed = ask(toolkit, "--list-gpu-code");
    if (!listed.succeeded && !outcome_was_cut_short(&listed))
        listed = ask(toolkit, "--list-gpu-arch");
    const Outcome *lost = outcome_was_cut_short(&help) || help.error ? &help : &listed;
    if (outcome_was_cut_short(lost) || lost->error)
        return format("its nvcc does not list its targets: %s", outcome_text(lost));
    toolkit->targets = answer_targets(own, help.text, listed.succeeded ? listed.text : "");
    answer_host_limits(toolkit, file_text(path_join(toolkit->include, LIMITS_HEADER), MIB));
    toolkit->is_script = program_kind(toolkit->nvcc) == PROGRAM_SCRIPT;
    return NULL;
}

bool toolkit_ask(Toolkit *toolkit)
{
    if (!toolkit->defect && !toolkit->asked && !load_facts(toolkit)) {
        toolkit->asked = true;
        toolkit->stamp = stamp_of(toolkit);
        toolkit->defect = probe(toolkit);
        if (!toolkit->defect)
            store_facts(toolkit);
    }
    return !toolkit->defect;
}

Toolkit *toolkit_open(const char *nvcc)
{
    Toolkit *toolkit = NEW(Toolkit);
    toolkit->nvcc = nvcc;
    if (!load_facts(toolkit))
        toolkit_ask(toolkit = toolkit_inspect(nvcc));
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
