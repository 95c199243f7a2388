/* `enable` and `disable`: put the wheel's import hook into an environment, and take it out. */
#include "shim/cli/cli.h"
#include "shim/install/install.h"

/* Python runs the hook from one of these two: the second from 3.18 on (PEP 829). */
#define START_FILE "nvcc_shim.start"

EMBED(pth_text, "python/" HOOK_FILE);
EMBED(start_text, "python/" START_FILE);

static const char *site_packages(const Invocation *invocation)
{
    const char *given = invocation->options[CLI_PYTHON];
    const char *python = given ? python_at(given) : environment_python();
    if (!python || !is_program(python))
        stop(problem_fix(problem_new("no-python", "there is no Python %s",
                                     given ? CONCAT("at ", given) : "on PATH"),
                         "activate an environment, or name it with --python"));
    /* Debian and conda each have their own idea of this directory, so ask. */
    Outcome answer = child_probe(
        STRINGS(python, "-I", "-c", "import sysconfig; print('=' + sysconfig.get_path('purelib'))"),
        (Strings){0});
    const char *folder = after_marker(answer.text, "=/");
    if (!answer.succeeded || !folder)
        stop(problem_fix(problem_new("no-python", "%s does not say where its packages are: %s",
                                     python, outcome_text(&answer)),
                         "name a working Python with --python"));
    return CONCAT("/", before_any(folder, "\n"));
}

static noreturn void cannot_change(const char *site)
{
    stop(problem_fix(problem_new("hook", "cannot change %s: %s", site, strerror(errno)),
                     "use an environment of your own, or nvcc-shim run -- COMMAND"));
}

/* `enable` links the directory of programs, where the wheel has a real one. */
static bool is_from_wheel(const char *package)
{
    const char *programs = path_join(package, "bin");
    return !path_link(programs) && is_folder(programs);
}

/* Python 3.15 reads the second file too, but takes as long over it as over the rest of its start.
 */
static bool place_all(const char *site)
{
    bool needs_start = number_after(path_name(path_parent(site)), "python3.") >= 18;
    return python_package_place(site) &&
           (needs_start ? file_ensure(path_join(site, START_FILE), start_text, 0666)
                        : remove_tree(path_join(site, START_FILE))) &&
           file_ensure(path_join(site, HOOK_FILE), pth_text, 0666);
}

void refresh_enabled_hook(void)
{
    const char *package = path_prefix(invoked_path()), *site = path_parent(package);
    if (!is_from_wheel(package) && path_exists(path_join(site, HOOK_FILE)))
        place_all(site);
}

int command_enable(const Invocation *invocation)
{
    const char *site = site_packages(invocation), *package = path_join(site, "nvcc_shim");
    const char *self = own_program("nvcc-shim");
    bool has_programs = is_from_wheel(package) ||
                        (self && link_write(path_join(package, "bin"), path_parent(self)));
    if (!has_programs || !place_all(site))
        cannot_change(site);
    say("the import hook is enabled in %s", site);
    return 0;
}

int command_disable(const Invocation *invocation)
{
    const char *site = site_packages(invocation), *package = path_join(site, "nvcc_shim");
    bool was_enabled = path_exists(path_join(site, HOOK_FILE));
    if (!remove_tree(path_join(site, START_FILE)) || !remove_tree(path_join(site, HOOK_FILE)) ||
        (path_link(path_join(package, "bin")) && !remove_tree(package)))
        cannot_change(site);
    say("the import hook %s in %s", was_enabled ? "is now disabled" : "was not enabled", site);
    return 0;
}
