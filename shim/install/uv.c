#include "shim/install/install.h"

#define INDEX_FLAGS "--no-index --offline --system-certs --native-tls --no-config -n --no-cache"
#define INDEX_OPTIONS                                                                              \
    "--index --default-index -i --index-url --extra-index-url -f --find-links --index-strategy "   \
    "--keyring-provider --allow-insecure-host --exclude-newer --config-file --cache-dir"
#define PLACE_OPTIONS "-p --python --directory --project --link-mode"

Strings uv_step(const InstallLine *line, Strings verb)
{
    Strings words = STRINGS(line->words.at[0]);
    strings_extend(&words, verb);
    strings_extend(&words, install_line_options(line, INDEX_FLAGS " -q --quiet",
                                                INDEX_OPTIONS " " PLACE_OPTIONS));
    return words;
}

void uv_run_shown(Strings words)
{
    Outcome outcome = child_run(&(Child){.words = words, .output = STDERR_FILENO});
    if (outcome.signal)
        exit_like(&(Outcome){.status = outcome.signal});
}

const char *uv_lend(const InstallLine *line)
{
    const char *python = installer_python(line->words), *package = python_package();
    if (!python || !package)
        return NULL;
    Strings words = STRINGS(python, path_join(package, "lender.py"), scratch_path("."),
                            find_program(line->words.at[0]), "pip", "install", "--python", python);
    if (line->installer != UV_OTHER)
        strings_extend(&words, install_line_options(line, INDEX_FLAGS, INDEX_OPTIONS));
    Outcome outcome = child_ask((Child){.words = words, .errors = capture_open()});
    Strings answers = split(outcome.text, "\n");
    if (!outcome.succeeded || !answers.at)
        return NULL;
    setenv("_NVCC_SHIM_LENDER", answers.at[0], 1);
    return answers.at[1];
}

/* A line that needs no build tells exactly which PyTorch it will end with, and may need no step. */
static void install_torch_first(const InstallLine *line)
{
    Strings plan = {0}, requirements = {0};
    strings_extend(&plan, line->words);
    strings_extend(&plan, STRINGS("--dry-run", "--no-build", "--color=never"));
    Outcome planned = child_ask((Child){.words = plan});
    const char *exact = before_any(after_marker(planned.text, " + torch=="), " \n");
    if (planned.succeeded && !exact)
        return;
    strings_extend(&requirements, line->file_options);
    strings_extend(&requirements, line->torch);
    if (planned.succeeded)
        PUSH(requirements, CONCAT("torch==", exact));
    const char *file = scratch_path("torch.txt"), *text = join(requirements, "\n");
    Strings words = uv_step(line, STRINGS("pip", "install", "-r", file));
    strings_extend(&words,
                   install_line_options(line, "--system --break-system-packages -U --upgrade",
                                        "-c --constraint* --override* --torch-backend"));
    Strings trial = STRINGS(NULL);
    strings_extend(&trial, words);
    PUSH(trial, "--dry-run");
    if (!file_write(file, text, strlen(text), 0600))
        return;
    Outcome tried = child_ask((Child){.words = trial});
    if (tried.succeeded && strstr(tried.text, "Would install")) {
        say("this line installs PyTorch, which its builds may need, so PyTorch goes first");
        uv_run_shown(words);
    }
}

void uv_prepare(const InstallLine *line)
{
    if (line->installer == UV_PIP && line->torch.count &&
        !install_line_has(line, "--dry-run --check -t --target --prefix"))
        install_torch_first(line);
    const char *stand_in = uv_lend(line), *own = variable("UV_BUILD_CONSTRAINT");
    const char *file = stand_in ? scratch_path("constraints.txt") : NULL;
    if (!file || line->installer != UV_PIP || !file_write(file, stand_in, strlen(stand_in), 0600))
        return;
    /* uv splits the variable at spaces, which the state directory's name may hold. */
    int descriptor = open(file, O_RDONLY | O_CLOEXEC);
    file = strchr(file, ' ') ? format("/proc/%d/fd/%d", getpid(), descriptor) : file;
    setenv("UV_BUILD_CONSTRAINT", own ? CONCAT(own, " ", file) : file, 1);
}
