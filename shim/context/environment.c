#include "shim/context/environment.h"

#include "shim/base/path.h"
#include "shim/base/self.h"
#include "shim/call/host.h"
#include "shim/context/cache.h"
#include "shim/context/fingerprint.h"
#include "shim/cuda_root/view.h"
#include "shim/host/policy.h"
#include "shim/pytorch/arch_list.h"
#include "shim/system/gpu.h"

static void set(Strings *variables, const char *name, const char *value)
{
    PUSH(*variables, CONCAT(name, "=", value));
}

/* Puts the view's folder first, in place of that of any view set up before. */
static void lead_with(Strings *variables, const char *name, const char *view, const char *folder)
{
    Strings entries = STRINGS(path_join(view, folder));
    Strings old =
        variable(name) || same(name, "PATH") ? search_folders(variable(name)) : (Strings){0};
    const char *suffix = CONCAT("/", folder);
    EACH (entry, old)
        if (!ends_with(*entry, suffix) ||
            !view_nvcc(slice(*entry, strlen(*entry) - strlen(suffix))))
            PUSH(entries, *entry);
    set(variables, name, join(entries, ":"));
}

static void point_at(Strings *variables, const char *view)
{
    const char *nvcc = path_join(view, "bin/nvcc");
    Strings names = split(ROOT_VARIABLES " " OTHER_ROOT_VARIABLES, " ");
    EACH (name, names)
        if (variable(*name) || matches_any(*name, ROOT_VARIABLES))
            set(variables, *name, view);
    if (variable("CUDA_INC_PATH"))
        set(variables, "CUDA_INC_PATH", path_join(view, "include"));
    /* These can hold a command, such as "ccache nvcc -O3"; only its nvcc is replaced. */
    names = split("CUDACXX " OTHER_NVCC_VARIABLES, " ");
    EACH (name, names) {
        const char *value = variable(*name);
        Strings words =
            value && !is_program(value) ? split(value, " ") : STRINGS(value ? value : nvcc);
        EACH (word, words)
            *word = same(path_name(*word), "nvcc") ? nvcc : *word;
        if (name == names.at)
            set(variables, *name, strings_have(words, nvcc) ? join(words, " ") : nvcc);
        else if (value)
            set(variables, *name, join(words, " "));
    }
    lead_with(variables, "PATH", view, "bin");
    /* Newer CMake looks for libcudart in the system's folders before the toolkit's. */
    lead_with(variables, "CMAKE_LIBRARY_PATH", view, "lib64");
    lead_with(variables, "LIBRARY_PATH", view, "lib64/stubs");
}

/* CXX can be a command too, such as "ccache g++ -m64". */
static const char *program_in(const char *command)
{
    Strings words = is_program(command) ? STRINGS(command) : split(command, " ");
    EACH (word, words)
        if (!matches_any(path_name(*word), "ccache sccache distcc"))
            return launcher_unwrap(*word);
    return command;
}

static bool allows_any_compiler(const Settings *settings)
{
    Command command;
    Strings added = {0};
    EACH (setting, settings->add)
        strings_extend(&added, setting->words);
    return !command_read(&command, added) && command_has(&command, OPTION_ANY_HOST_COMPILER);
}

/* PyTorch checks CXX against the toolkit in Python, before any nvcc can step in. */
static const Compiler *better_compiler(const Settings *settings, const Toolkit *toolkit,
                                       const Compiler *current)
{
    const char *objection =
        current ? compiler_objection(current, toolkit) : "there is no C++ compiler";
    if (!objection || !settings_are(settings, KEY_HOST_COMPILER, "auto") ||
        allows_any_compiler(settings))
        return NULL;
    const Compiler *better = compiler_suited(toolkit, current);
    if (better)
        note(NOTICE, "CXX is now %s: %s", better->program, objection);
    return better;
}

static Problem *choose_compilers(Strings *variables, const Settings *settings,
                                 const Toolkit *toolkit)
{
    const char *command = variable("CXX") ? variable("CXX") : "c++", *launcher;
    const Compiler *current = compiler_named(program_in(command)), *chosen;
    Problem *problem = host_compiler_pinned(settings, &chosen);
    if (problem || (problem = launcher_find(settings, &launcher)))
        return problem;
    chosen = chosen ? chosen : better_compiler(settings, toolkit, current);
    if (chosen && !strstr(path_name(compiler_c_driver(chosen)), "++"))
        set(variables, "CC", compiler_c_driver(chosen));

    bool is_one_word = !strchr(command, ' ') || is_program(command);
    const char *cxx = chosen                   ? compiler_cxx_driver(chosen)
                      : current && is_one_word ? current->program
                                               : NULL;
    if (cxx && launcher && (problem = launcher_wrap(launcher, cxx, &cxx)))
        return problem;
    if (cxx && (chosen || launcher || !same(launcher_unwrap(command), command)))
        set(variables, "CXX", cxx);
    if (launcher)
        strings_extend(variables, launcher_variables());
    return NULL;
}

static Problem *settle_arch_list(Strings *variables, const Settings *settings, const Torch *torch,
                                 const Toolkit *toolkit)
{
    const char *typed = variable(ARCH_LIST_VARIABLE), *list = NULL;
    Problem *problem = typed ? arch_list_repair(typed, torch, &list) : NULL;
    if (!typed && !machine_detect(toolkit->root).gpus.count && !machine_may_hide_gpu())
        list = arch_list_supply(settings, torch, toolkit);
    if (!list || same(list, typed))
        return problem;
    set(variables, ARCH_LIST_VARIABLE, list);
    note(NOTICE, ARCH_LIST_VARIABLE " is now '%s': %s", list,
         typed ? format("PyTorch cannot read '%s'", typed) : "there is no GPU to ask");
    return NULL;
}

Problem *environment_for(const Settings *settings, const Torch *torch, const Toolkit *toolkit,
                         Environment *environment)
{
    *environment = (Environment){0};
    Strings *variables = &environment->variables;
    const char *view;
    Problem *problem = view_prepare(toolkit, &view);
    if (problem)
        return problem;
    if (strchr(view, ':'))
        return problem_fix(problem_new("%s cannot stand in PATH, because it holds a colon", view),
                           "export NVCC_SHIM_HOME=/a/folder/without/one");
    point_at(variables, view);
    PUSH(*variables, cache_check_variable());
    PUSH(*variables, sccache_check_variable(fingerprint(settings, toolkit)));
    environment->bad_arch_list = settle_arch_list(variables, settings, torch, toolkit);
    return choose_compilers(variables, settings, toolkit);
}
