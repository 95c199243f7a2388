/* `rebuild`: builds extensions again, each by its installer's line under `run`. */
#include "shim/cli/cli.h"
#include "shim/install/install.h"

typedef struct {
    const Extension *extension;
    Recipe recipe;
} Step;

typedef VECTOR(Step) Plan;

static Extensions named_extensions(Site *site, Strings names)
{
    Extensions extensions = {0};
    Set seen = {0};
    EACH (name, names) {
        const Package *package;
        stop_on(site_package(site, *name, &package));
        Extension *extension = check_package(site, package);
        if (!extension)
            stop(problem_fix(problem_new("usage", "%s holds no compiled PyTorch extension", *name),
                             "nvcc-shim check"));
        if (set_add(&seen, package->name))
            PUSH(extensions, extension);
    }
    return extensions;
}

/* What is named is rebuilt whatever its verdict. `*left` is what the plan will not mend. */
static Plan plan_for(Site *site, Strings names, Problems *left)
{
    Plan plan = {0};
    EACH (each, names.count ? named_extensions(site, names) : check_site(site)) {
        Step step = {*each};
        bool is_wanted = names.count || step.extension->needs_rebuild;
        const Problem *problem =
            is_wanted ? recipe_for(site, step.extension, &step.recipe) : step.extension->problem;
        if (problem)
            PUSH(*left, problem);
        else if (is_wanted)
            PUSH(plan, step);
    }
    return plan;
}

static void print_plan(Plan plan)
{
    EACH (step, plan) {
        const Extension *extension = step->extension;
        puts(printable(extension->problem
                           ? extension->problem->what
                           : CONCAT(extension->package.name, " ", extension->metadata.version)));
        if (step->recipe.directory)
            printf("  in:      %s\n", printable(step->recipe.directory));
        printf("  build:   %s run -- %s\n", printable(own_command()),
               shell_line(step->recipe.words));
    }
    fflush(stdout);
}

static void ask_first(const Invocation *invocation, const Site *site)
{
    if (invocation->options[CLI_YES])
        return;
    char answer[16];
    if (isatty(STDIN_FILENO)) {
        fputs("Go on? [y/N] ", stderr);
        if (fgets(answer, sizeof answer, stdin) && matches_any(lower(trim(answer)), "y yes"))
            return;
    }
    stop(
        problem_fix(problem_new("rebuild-declined", "nothing was rebuilt"), "%s",
                    trim(CONCAT(rebuild_code(site), " --yes ", shell_line(invocation->operands)))));
}

static Problem *build_failed(const Site *site, const Step *step, const Outcome *outcome)
{
    const Package *package = &step->extension->package;
    Problem *problem = problem_new("rebuild-failed", "the build of %s failed (%s)", package->name,
                                   outcome_text(outcome));
    problem_detail(problem, "SOURCE",
                   "the directory or the git+https address of a release that builds here; an "
                   "index may have only wheels");
    return problem_fix(problem, "%s", build_from_source_code(site, package));
}

/* NULL when what the installer has left is the same release, and works. */
static Problem *judge_result(const Invocation *invocation, const Step *step)
{
    Site site = site_for(invocation);
    const Extension *old = step->extension;
    const char *name = old->package.name;
    const Package *package = package_named(site.packages, name);
    const Extension *new = package ? check_package(&site, package) : NULL;
    Strings words = {0};
    strings_extend(&words, step->recipe.words);
    if (new && !same(public_version(new->metadata.version), public_version(old->metadata.version)))
        return problem_fix(problem_new("rebuild-failed",
                                       "the source of %s is now that of %s, not of %s", name,
                                       new->metadata.version, old->metadata.version),
                           "nvcc-shim run -- %s", shell_line(words));
    if (new && !new->problem)
        return NULL;
    Problem *problem =
        new ? problem_new("rebuild-failed", "after the new build, %s", new->problem->what)
            : problem_new("rebuild-failed", "the new build of %s left its extension out", name);
    if (new)
        EXTEND(problem->details, new->problem->details);
    problem_detail(problem, "next",
                   "this line takes no wheel from the cache, and shows the build's output");
    strings_extend(&words, STRINGS("--no-cache-dir", "-v"));
    return problem_fix(problem, "nvcc-shim run -- %s", shell_line(words));
}

static Problem *rebuild(const Invocation *invocation, const Site *site, const Step *step)
{
    const char *name = step->extension->package.name, *self = own_program("nvcc-shim");
    Child child = {.words =
                       STRINGS(self ? self : invoked_path(), "run", "--python", site->python, "--"),
                   .folder = step->recipe.directory};
    strings_extend(&child.words, step->recipe.words);
    const Extension *old = step->extension;
    if (step->recipe.is_from_index && old->tags.count &&
        !(old->problem && same(old->problem->id, "other-python")))
        child.changes =
            STRINGS(uv_cache_reuse(name, public_version(old->metadata.version), old->tags.at[0]));
    Backup backup;
    Problem *problem = backup_begin(old, &backup);
    if (problem)
        return problem;
    Outcome outcome = child_run(&child);
    problem =
        outcome.succeeded ? judge_result(invocation, step) : build_failed(site, step, &outcome);
    stop_on(backup_end(&backup, !problem));
    if (problem)
        say("the old install of %s stays as it was", name);
    else
        say("rebuilt %s", name);
    if (outcome.signal)
        exit_like(&(Outcome){.status = outcome.signal});
    return problem;
}

int command_rebuild(const Invocation *invocation)
{
    Site site = site_for(invocation);
    stop_on(backup_lock(&site));
    EACH (backup, backups_left(&site)) {
        stop_on(backup_restore(*backup));
        say("put back the install that an interrupted rebuild had saved");
        site = site_for(invocation);
    }
    Problems left = {0};
    Plan plan = plan_for(&site, invocation->operands, &left);
    print_plan(plan);
    if (plan.count)
        ask_first(invocation, &site);
    else if (!left.count)
        puts("No extension is broken.");
    EACH (step, plan) {
        const Problem *problem = rebuild(invocation, &site, step);
        if (problem)
            PUSH(left, problem);
    }
    EACH (problem, left)
        problem_print(*problem);
    return left.count > 0;
}
