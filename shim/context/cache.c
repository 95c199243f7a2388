#include "shim/context/contexts.h"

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

Problem *ccache_move_behind(Strings arguments, const char **ccache)
{
    /* ccache sets this for its children, and for the program that it becomes. */
    *ccache = NULL;
    if (!variable("CCACHE_DISABLE") || variable(VISITED_VARIABLE))
        return NULL;
    if ((*ccache = running_fact(process_own_id(), FACT_CCACHE))) {
        unsetenv("CCACHE_DISABLE");
        return NULL;
    }
    const Process *parent = process_ancestors().at;
    const char *program = parent->pid ? process_link(parent, "exe") : NULL;
    if (!program || !same(path_name(program), "ccache"))
        return NULL;
    if (strings_have(arguments, "-E")) {
        running_add(process_id(parent), FACT_CCACHE, STRINGS(program));
        exit(1);
    }
    if (!strings_have(arguments, "-c") && !strings_have(arguments, "-dc"))
        return NULL;
    Problem *problem =
        problem_new("cache-in-front", "ccache is in its depend mode, in which it would give this "
                                      "object to builds with another toolkit too");
    return problem_fix(problem, "unset CCACHE_DEPEND; export CCACHE_NODEPEND=1");
}

Strings cache_variables(const char *fingerprint)
{
    const char *own =
        CONCAT(variable(SCCACHE_VARIABLE) ? variable(SCCACHE_VARIABLE) : "", SCCACHE_MARK);
    own = slice(own, (size_t)(strstr(own, SCCACHE_MARK) - own));
    return STRINGS("CCACHE_DEPEND", "CCACHE_NODEPEND=1",
                   format(SCCACHE_VARIABLE "=%s" SCCACHE_MARK "%s", own, fingerprint));
}

bool sccache_hashes_output(Strings arguments)
{
    return arguments.count >= 2 && same(arguments.at[arguments.count - 2], "-E") &&
           same(arguments.at[arguments.count - 1], "-Xcompiler=-P") &&
           same(process_ancestors().at->name, "sccache");
}
