/* `doctor FILE`: explains a failed build's log. */
#include "shim/cli/cli.h"
#include "shim/doctor/checks.h"

static void print_json(Problems problems)
{
    json_t *findings = json_array();
    EACH (problem, problems) {
        json_t *row = json_pack("{ss ss so}", "id", "log", "severity", "error", "cure",
                                json_text(matches_any((*problem)->id, "refused unknown-error")
                                              ? NULL
                                              : (*problem)->id));
        json_object_update_missing_new(row, json_problem(*problem));
        json_array_append_new(findings, row);
    }
    json_print(json_pack("{sb so}", "ok", !problems.count, "findings", findings));
}

int doctor_log(const char *path, bool as_json)
{
    FILE *log = same(path, "-") ? stdin : fopen(path, "re");
    Problems problems = log ? examine_log(log) : (Problems){0};
    if (!log || ferror(log))
        cli_usage_error(
            problem_fix(problem_new("usage", "cannot read %s: %s", path, strerror(errno)),
                        "pip install -v PACKAGE 2>&1 | nvcc-shim doctor -"));
    fclose(log);
    if (as_json) {
        print_json(problems);
    } else if (!problems.count) {
        puts("No failure that nvcc-shim knows is in this log. `nvcc-shim doctor` checks the "
             "machine.");
    } else {
        EACH (problem, problems)
            puts(problem_text(*problem, coloured(RED, "error: ")));
    }
    return problems.count > 0;
}
