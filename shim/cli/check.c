/* `check`: prints the extensions of an environment, or what a wheel needs. */
#include "shim/cli/cli.h"

typedef struct {
    Extensions extensions;
    Problems problems; /* that belong to no extension */
    Strings others;    /* named, and no extensions */
} Report;

Site site_for(const Invocation *invocation)
{
    const char *python = request_of(invocation).python;
    python = python ? python : environment_python();
    if (!python)
        stop(problem_fix(problem_new("usage", "there is no Python here"),
                         "activate an environment, or name one with --python"));
    Settings settings;
    stop_on(settings_load(&settings, process_start_folders(working_folder())));
    Machine machine = machine_detect(NULL);
    return site_of(python, &settings, &machine);
}

Problem *site_package(const Site *site, const char *typed, const Package **package)
{
    const char *name = package_normal_name(typed);
    if ((*package = package_named(site->packages, name)))
        return NULL;
    Strings names = {0};
    EACH (each, site->packages)
        PUSH(names, each->name);
    const char *meant = closest(name, names);
    Problem *problem =
        problem_new("not-installed", "%s is not installed for %s", typed, site->python);
    return meant ? problem_fix(problem, "did you mean '%s'?", meant)
                 : problem_fix(problem, "name it as `pip list` does");
}

static void add_operand(Report *report, Site *site, const char *operand)
{
    const Package *package = NULL;
    Extension *extension = NULL;
    Problem *problem = ends_with(operand, ".whl") || strchr(operand, '/')
                           ? check_wheel(site, operand, &extension)
                           : site_package(site, operand, &package);
    extension = package ? check_package(site, package) : extension;
    if (problem)
        PUSH(report->problems, problem);
    else if (extension)
        PUSH(report->extensions, extension);
    else
        PUSH(report->others, operand);
}

static const char *or_dash(const char *text)
{
    return text && *text ? printable(text) : "-";
}

static Strings row_of(const Extension *extension)
{
    const char *verdict = extension->problem     ? coloured(RED, extension->problem->id)
                          : extension->unchecked ? coloured(YELLOW, "not checked")
                                                 : coloured(GREEN, "ok");
    return STRINGS(or_dash(extension->package.name), or_dash(extension->metadata.version),
                   or_dash(extension->torch),
                   extension->cuda.major ? version_text(extension->cuda) : "-",
                   or_dash(extension_targets(extension)), verdict);
}

static void print_table(Extensions extensions)
{
    enum { PADDED = 5 };
    VECTOR(Strings) rows = {0};
    PUSH(rows, STRINGS("package", "version", "PyTorch", "CUDA", "GPUs", "verdict"));
    EACH (extension, extensions)
        PUSH(rows, row_of(*extension));
    int widths[PADDED] = {0};
    EACH (row, rows)
        for (int i = 0; i < PADDED; i++)
            widths[i] = MAX(widths[i], (int)strlen(row->at[i]));
    EACH (row, rows) {
        for (int i = 0; i < PADDED; i++)
            printf("%-*s  ", widths[i], row->at[i]);
        puts(row->at[PADDED]);
    }
}

static void print_needs(const Extension *extension)
{
    static const char *const abis[] = {"-", "old (_GLIBCXX_USE_CXX11_ABI=0)", "new (C++11)"};
    printf("\n%s needs:\n", printable(path_name(extension->wheel)));
    printf("  platform   %s\n", or_dash(join(extension->tags, " ")));
    printf("  C++ ABI    %s\n", abis[extension->abi]);
    printf("  glibc      %s\n", or_dash(extension_needs_version(extension, "GLIBC_")));
    printf("  libstdc++  %s\n", or_dash(extension_needs_version(extension, "GLIBCXX_")));
    printf("  libraries  %s\n", or_dash(join(extension_needs(extension), " ")));
}

static void print_remarks(Extensions extensions)
{
    Strings lines = {0};
    EACH (each, extensions) {
        const Extension *extension = *each;
        if (extension->unchecked && !extension->problem)
            PUSH(lines,
                 CONCAT(extension->package.name, ": not checked, since ", extension->unchecked));
        EACH (text, extension->notes)
            PUSH(lines, CONCAT(extension->package.name, ": ", *text));
    }
    EACH (line, lines)
        printf("%snote: %s\n", line == lines.at ? "\n" : "", printable(*line));
}

static void print_report(const Site *site, const Report *report)
{
    const Torch *torch = site->torch;
    printf("%s: %s; %s\n", printable(site->python),
           torch ? printable(CONCAT("PyTorch ", torch->version)) : "no PyTorch",
           site->gpus.count ? CONCAT("GPUs ", archs_text(site->gpus, " ")) : "no GPU to check for");
    if (report->extensions.count) {
        putchar('\n');
        print_table(report->extensions);
    } else if (!report->others.count && !report->problems.count) {
        puts("No PyTorch extension is installed.");
    }
    EACH (name, report->others)
        printf("%s holds no compiled PyTorch extension.\n", printable(*name));
    EACH (extension, report->extensions)
        if ((*extension)->wheel)
            print_needs(*extension);
    print_remarks(report->extensions);
    Problems problems = problems_of(report->extensions);
    EXTEND(problems, report->problems);
    EACH (problem, problems)
        printf("\n%s", problem_text(*problem, coloured(RED, "error: ")));
}

json_t *json_extensions(Extensions extensions)
{
    json_t *rows = json_array();
    EACH (each, extensions) {
        const Extension *extension = *each;
        Strings codes = {0};
        EACH (code, extension->gpu.codes)
            PUSH(codes, code_name(*code));
        json_t *needs =
            json_pack("{so so so so so}", "tags", json_texts(extension->tags), "cxx11_abi",
                      extension->abi ? json_boolean(extension->abi == ABI_CXX11) : json_null(),
                      "glibc", json_text(extension_needs_version(extension, "GLIBC_")), "glibcxx",
                      json_text(extension_needs_version(extension, "GLIBCXX_")), "libraries",
                      json_texts(extension_needs(extension)));
        json_array_append_new(
            rows,
            json_pack("{so so so so so so so so so so}", "name", json_text(extension->package.name),
                      "version", json_text(extension->metadata.version), "wheel",
                      json_text(extension->wheel), "torch", json_text(extension->torch), "cuda",
                      json_version(extension->cuda), "targets", json_texts(codes), "needs", needs,
                      "not_checked", json_text(extension->unchecked), "notes",
                      json_texts(extension->notes), "problem", json_problem(extension->problem)));
    }
    return rows;
}

static json_t *json_report(const Site *site, const Report *report, bool is_ok)
{
    json_t *problems = json_array();
    EACH (problem, report->problems)
        json_array_append_new(problems, json_problem(*problem));
    return json_pack("{sb so so so so so}", "ok", is_ok, "python", json_text(site->python), "torch",
                     json_torch(site->torch), "gpus",
                     json_texts(split(archs_text(site->gpus, " "), " ")), "extensions",
                     json_extensions(report->extensions), "problems", problems);
}

int command_check(const Invocation *invocation)
{
    Site site = site_for(invocation);
    Report report = {0};
    const Problem *interrupted = check_interrupted(&site);
    if (interrupted)
        PUSH(report.problems, interrupted);
    if (!invocation->operands.count)
        report.extensions = check_site(&site);
    EACH (operand, invocation->operands)
        add_operand(&report, &site, *operand);
    bool is_ok = !report.problems.count && !problems_of(report.extensions).count;
    if (invocation->options[CLI_JSON])
        json_print(json_report(&site, &report, is_ok));
    else
        print_report(&site, &report);
    return !is_ok;
}
