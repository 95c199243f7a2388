#include "shim/check/check.h"

static const char *installer_of(const Package *package)
{
    return trim(package_info(package, "INSTALLER"));
}

static Strings uv_words(const Site *site)
{
    const char *names[] = {"uv", variable("UV"), path_join(path_parent(site->python), "uv"),
                           home_folder() ? path_join(home_folder(), ".local/bin/uv") : NULL};
    const char *uv = FIRST(name, ROWS(names), *name && find_program(*name) ? *name : NULL);
    return uv ? STRINGS(uv, "pip", "install", "--python", site->python) : (Strings){0};
}

static Strings pip_words(const Site *site)
{
    if (package_named(site->packages, "pip"))
        return STRINGS(site->python, "-m", "pip", "install");
    return find_program("pip") ? STRINGS("pip", "--python", site->python, "install") : (Strings){0};
}

/* Its own installer, else whichever is here. */
static Strings install_words(const Site *site, const Package *package)
{
    Strings pip = pip_words(site), uv = uv_words(site);
    if (uv.count && (same(installer_of(package), "uv") || !package_named(site->packages, "pip")) &&
        !(pip.count && same(installer_of(package), "pip")))
        return uv;
    return pip.count ? pip : STRINGS(site->python, "-m", "pip", "install");
}

const char *install_code(const Site *site, const Package *package, Strings arguments)
{
    Strings words = install_words(site, package);
    strings_extend(&words, arguments);
    return shell_line(words);
}

const char *build_from_source_code(const Site *site, const Package *package)
{
    return CONCAT("nvcc-shim run -- ",
                  install_code(site, package, STRINGS("--force-reinstall", "--no-deps", "SOURCE")));
}

static Problem *no_source(const Site *site, const Package *package, const char *why)
{
    Problem *problem = problem_new("no-source", "%s cannot be rebuilt: %s", package->name, why);
    problem_detail(problem, "SOURCE", "the directory or the git+https address of its source");
    return problem_fix(problem, "%s", build_from_source_code(site, package));
}

static bool is_users_site(const char *directory)
{
    const char *own = home_folder() ? path_real(path_join(home_folder(), ".local/lib")) : NULL;
    return own && path_within(directory, own) && matches_any(directory + strlen(own), "/python3*");
}

static Strings variables_for(const Site *site, const Extension *extension)
{
    /* What this shell sets is the user's later word. */
    Strings variables =
        FILTER(entry, extension->line.variables, !variable(before_any(*entry, "=")));
    const char *id = extension->problem ? extension->problem->id : "";
    if (same(id, "no-cuda-half"))
        PUSH(variables, "FORCE_CUDA=1");
    if (!matches_any(id, "no-cuda-half no-gpu-code ptx-too-new"))
        return variables;
    /* Other machines may share the environment, so the GPUs that it served stay served. */
    Archs archs = {0};
    if (!package_is_prebuilt(&extension->package))
        archs_parse(extension_targets(extension), &archs);
    archs = FILTER(arch, archs, torch_knows(site->torch, *arch));
    EXTEND(archs, FILTER(gpu, site->gpus, !archs_have(archs, *gpu)));
    variables = FILTER(entry, variables, !after_prefix(*entry, ARCH_LIST_VARIABLE "="));
    PUSH(variables, CONCAT(ARCH_LIST_VARIABLE "=", archs_text(archs, ";")));
    /* PyTorch ignores that list where a setup.py names targets of its own. */
    if (same(id, "no-gpu-code"))
        PUSH(variables, CONCAT(key_variable(&keys[KEY_GPUS]), "=", archs_text(site->gpus, " ")));
    return variables;
}

static Strings recipe_words(const Site *site, const Extension *extension, Origin origin)
{
    const Package *package = &extension->package;
    Strings variables = variables_for(site, extension), installer = install_words(site, package);
    Strings words = variables.count ? STRINGS("env") : (Strings){0};
    strings_extend(&words, variables);
    strings_extend(&words, installer);
    strings_extend(&words, STRINGS("--force-reinstall", "--no-deps"));
    if (is_users_site(package->site))
        PUSH(words, "--user");
    strings_extend(&words, extension->line.options);
    if (origin.kind == FROM_INDEX)
        strings_extend(&words, STRINGS("--no-binary", package->name));
    if (origin.is_editable)
        PUSH(words, "-e");
    PUSH(words, origin.requirement);
    return words;
}

static Problem *by_hand(const Package *package, const char *why, const char *code)
{
    return problem_fix(
        problem_new("rebuild-by-hand", "%s is not rebuilt unaided: %s", package->name, why), "%s",
        code);
}

Problem *recipe_for(const Site *site, const Extension *extension, Recipe *recipe)
{
    const Package *package = &extension->package;
    const char *installer = installer_of(package), *prefix = path_real(path_prefix(site->python));
    if (same(installer, "conda"))
        return by_hand(package, "conda installed it",
                       shell_line(STRINGS("conda", "update", "-p", prefix, package->name)));
    Origin origin = origin_parse(package_info(package, "direct_url.json"), package->name,
                                 extension->metadata.version);
    if (!ends_with(package->info, ".dist-info"))
        return no_source(site, package, "its setup.py installed it, and left no record of how");
    if (origin.kind == FROM_WHEEL)
        return no_source(site, package, CONCAT("it came from the wheel ", origin.place));
    if (origin.kind == FROM_PATH && !path_exists(origin.place))
        return no_source(site, package, CONCAT("its source ", origin.place, " is gone"));
    const char *directory = extension->line.directory;
    *recipe =
        (Recipe){recipe_words(site, extension, origin),
                 *directory && is_folder(directory) ? directory : NULL, origin.kind == FROM_INDEX};
    const char *code = CONCAT("nvcc-shim run -- ", shell_line(recipe->words));
    if (FIND(word, recipe->words, strstr(*word, MASK)))
        return by_hand(package, "its line held a secret, which has to be typed in place of " MASK,
                       code);
    if (!matches_any(installer, "pip uv"))
        return by_hand(package, "neither pip nor uv installed it", code);
    if (!(same(installer, "uv") ? uv_words(site) : pip_words(site)).count)
        return by_hand(package, CONCAT(installer, " installed it, and is not here now"), code);
    if (!(prefix && path_within(package->site, prefix)) && !is_users_site(package->site))
        return by_hand(package, CONCAT("it lies outside the environment, in ", package->site),
                       code);
    return NULL;
}
