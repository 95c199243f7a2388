#include "shim/context/cache.h"

#include "shim/base/path.h"
#include "shim/base/self.h"
#include "shim/system/process.h"

#define CHECK_COMMAND " fingerprint %compiler%"
#define SCCACHE_VARIABLE "SCCACHE_C_CUSTOM_CACHE_BUSTER"
#define SCCACHE_MARK "+nvcc-shim-"

Problem *launcher_find(const Settings *settings, const char **program)
{
    const char *name = settings_value(settings, KEY_LAUNCHER);
    *program = same(name, "none") ? NULL : find_program(name);
    if (*program || same(name, "none"))
        return NULL;
    Problem *problem = problem_new("settings", "%s names a program that is not installed",
                                   settings_cite(settings, KEY_LAUNCHER));
    return problem_fix(problem, "export NVCC_SHIM_LAUNCHER=none");
}

Strings launcher_variables(void)
{
    Strings variables = {0};
    const char *temporary = path_real(variable("TMPDIR") ? variable("TMPDIR") : "/tmp");
    if (temporary && !variable("CCACHE_BASEDIR"))
        PUSH(variables, CONCAT("CCACHE_BASEDIR=", temporary));
    if (!variable("CCACHE_HASHDIR"))
        PUSH(variables, "CCACHE_NOHASHDIR=1");
    return variables;
}

const char *cache_check_variable(void)
{
    /* ccache splits the command at spaces and knows no quotes. */
    const char *program = own_program("nvcc-shim");
    if (!program || strpbrk(program, " \t\n;"))
        program = "nvcc-shim";
    return CONCAT("CCACHE_COMPILERCHECK=", program, CHECK_COMMAND);
}

const char *sccache_check_variable(const char *fingerprint)
{
    const char *own = variable(SCCACHE_VARIABLE) ? variable(SCCACHE_VARIABLE) : "";
    const char *earlier = strstr(own, SCCACHE_MARK);
    return format(SCCACHE_VARIABLE "=%s" SCCACHE_MARK "%s",
                  earlier ? slice(own, (size_t)(earlier - own)) : own, fingerprint);
}

bool cache_check_is_set(void)
{
    return after_marker(variable("CCACHE_COMPILERCHECK"), CHECK_COMMAND);
}

static const char *parent_name(void)
{
    Processes ancestors = process_ancestors();
    return ancestors.count ? ancestors.at->name : "";
}

bool sccache_hashes_output(Strings arguments)
{
    return arguments.count >= 2 && same(arguments.at[arguments.count - 2], "-E") &&
           same(arguments.at[arguments.count - 1], "-Xcompiler=-P") &&
           same(parent_name(), "sccache");
}

const char *unchecked_cache_in_front(void)
{
    const char *parent = parent_name();
    if (same(parent, "sccache"))
        return after_marker(variable(SCCACHE_VARIABLE), SCCACHE_MARK) ? NULL : parent;
    /* Through its directory of links, ccache runs under the compiler's name. */
    bool is_ccache = variable("CCACHE_DISABLE") && (same(parent, "ccache") || same(parent, "nvcc"));
    return is_ccache && !cache_check_is_set() ? "ccache" : NULL;
}
