#include "shim/install/install.h"

enum { LARGEST_LOCK = 64 * MIB };

#define EXTRA_TABLE "extra-build-dependencies"

/* uv looks from its directory upwards. */
static const char *nearest(const InstallLine *line, const char *name)
{
    Strings given = install_line_options(line, "", "--project");
    const char *last = given.at ? given.at[given.count - 1] : ".";
    const char *value = *last == '-' ? after_marker(last, "=") : last;
    const char *directory = path_from(line->directory, value ? value : ".");
    while (!path_exists(path_join(directory, name)) && !same(directory, "/"))
        directory = path_parent(directory);
    return path_join(directory, name);
}

/* The entries of uv.lock, which uv itself writes, and always in one way. */
static Strings locked_packages(const InstallLine *line)
{
    const char *text = file_text(nearest(line, "uv.lock"), LARGEST_LOCK);
    return split(text ? replace_all(text, "\n[[package]]\n", "\f") : NULL, "\f");
}

static const char *name_of(const char *entry)
{
    return before_any(after_prefix(entry, "name = \""), "\"");
}

static bool is_built(const char *entry)
{
    return name_of(entry) && !after_marker(entry, "\nwheels = [");
}

static const Torch *installed_torch(const InstallLine *line)
{
    const char *python = installer_python(line->words);
    return python ? torch_of_python(python, TORCH_NEARBY) : NULL;
}

/* Without a lock file, uv runs each setup.py before it has installed anything. */
static void install_before_locking(const InstallLine *line, Strings torch)
{
    const char *root = path_parent(nearest(line, "pyproject.toml"));
    const char *name = variable("UV_PROJECT_ENVIRONMENT");
    const char *environment = path_from(root, name ? name : ".venv");
    if (child_ask((Child){.words = uv_step(line, STRINGS("lock", "--dry-run", "--no-build"))})
            .succeeded)
        return;
    if (!path_exists(environment))
        uv_run_shown(uv_step(line, STRINGS("venv", environment)));
    Strings words = uv_step(line, STRINGS("pip", "install"));
    strings_extend(&words, torch);
    const char *active = variable("VIRTUAL_ENV");
    setenv("VIRTUAL_ENV", environment, 1);
    uv_run_shown(words);
    active ? setenv("VIRTUAL_ENV", active, 1) : unsetenv("VIRTUAL_ENV");
}

/* All that the lock file has as wheels, so that the builds find the PyTorch that will stay. */
static void install_wheels(const InstallLine *line)
{
    Strings packages = locked_packages(line), words = uv_step(line, STRINGS("sync", "--inexact"));
    const Torch *torch = installed_torch(line);
    const char *locked = FIRST(entry, packages, same(name_of(*entry), "torch") ? *entry : NULL);
    if (!locked || (torch && after_prefix(after_marker(locked, "version = \""),
                                          before_any(torch->version, "+"))))
        return;
    strings_extend(&words, install_line_options(line, "--active --frozen --locked", "--package"));
    if (install_line_is(line, "sync"))
        strings_extend(&words, install_line_options(line, "--*-dev --all-* --no-default-groups",
                                                    "--extra --no-extra --group --no-group "
                                                    "--only-group"));
    EACH (entry, FILTER(each, packages, is_built(*each)))
        strings_extend(&words, STRINGS("--no-install-package", name_of(*entry)));
    say("this project's builds may need PyTorch, so it goes first");
    uv_run_shown(words);
}

/* The name of the package in a directory, a requirement or a URL, as far as it can be told. */
static const char *likely_name(const InstallLine *line, const char *source)
{
    const char *project =
        file_text(CONCAT(path_from(line->directory, source), "/pyproject.toml"), MIB);
    const char *name = before_any(after_marker(project, "\nname = \""), "\"");
    name = requirement_name(name ? name : source);
    return *name ? name : requirement_name(before_any(path_name(path_from("/", source)), ".@#"));
}

/* These commands take no build constraints from outside the project, but they take this table. */
static void offer_stand_in(const InstallLine *line, const char *stand_in)
{
    Set names = {0};
    EACH (entry, locked_packages(line))
        if (is_built(*entry) && strstr(*entry, "{ name = \"torch\"") &&
            !strstr(*entry, "source = { virtual"))
            set_add(&names, name_of(*entry));
    EACH (source, install_line_is(line, "add") ? line->others : (Strings){0})
        set_add(&names, likely_name(line, *source));
    const char *directories =
        variable("XDG_CONFIG_DIRS") ? variable("XDG_CONFIG_DIRS") : "/etc/xdg";
    /* uv reads only the first system file that it finds. */
    const char *own = FIRST(directory, split(CONCAT(directories, ":/etc"), ":"),
                            file_text(path_join(*directory, "uv/uv.toml"), MIB));
    const char *text = CONCAT(own ? own : "", "\n[" EXTRA_TABLE "]\n");
    EACH (name, FILTER(each, names.items, only_holds(*each, LETTERS DIGITS "-") && **each))
        text = CONCAT(text, *name, " = [\"", stand_in, "\"]\n");
    if (names.items.count && !after_marker(own, EXTRA_TABLE) &&
        file_write(scratch_path("uv/uv.toml"), text, strlen(text), 0600))
        setenv("XDG_CONFIG_DIRS", CONCAT(scratch_path("."), ":", directories), 1);
}

void uv_project_prepare(const InstallLine *line)
{
    const char *project = file_text(nearest(line, "pyproject.toml"), MIB);
    bool syncs = project && !install_line_has(line, "--dry-run --check --script --no-sync") &&
                 !(install_line_is(line, "add") && install_line_has(line, "--frozen"));
    Strings torch =
        FILTER(each, split(project, "\""), matches_any(requirement_name(*each), WITH_TORCH));
    strings_extend(&torch, line->torch);
    bool may_lock = !install_line_has(line, "--frozen --locked") &&
                    (line->torch.count || !path_exists(nearest(line, "uv.lock")));
    if (syncs && torch.count && may_lock && !installed_torch(line))
        install_before_locking(line, torch);
    uv_lend(line);
    if (syncs && torch.count && may_lock)
        child_ask((Child){.words = uv_step(line, STRINGS("lock"))});
    if (syncs)
        install_wheels(line);
    const char *stand_in = uv_lend(line);
    if (stand_in)
        offer_stand_in(line, stand_in);
}

void uv_project_finish(const InstallLine *line)
{
    const char *python = installer_python(line->words);
    EACH (site, python ? python_package_folders(python) : (Strings){0})
        EACH (file, path_expand(*site, "*.dist-info/uv_build.json"))
            if (after_marker(file_text(*file, MIB),
                             CONCAT(path_name(scratch_path(".")), "/torch-")))
                unlink(*file);
}
