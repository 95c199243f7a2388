#include "shim/doctor/checks.h"

#include "shim/cure/cures.h"

#include <bsd/string.h>

enum { LONGEST_QUOTE = 400, MOST_TARGETS = 32 };

typedef enum { UNSEEN, THROUGH_SHIM, PAST_SHIM } Route;

/* One match of the table, or else a problem that is ready. */
typedef struct {
    Match match;
    Route route; /* of the compile that failed */
    const Problem *problem;
} Entry;

typedef struct {
    Matcher matcher;
    VECTOR(Entry) entries;
    const char *state; /* the shim's directory, which its paths in a log may start with */
    bool saw_shim, saw_refusal, has_bare_lead;
    Route route;                     /* of the latest compile */
    char notice[LONGEST_DIAGNOSTIC]; /* the shim's latest, while its details follow */
    Strings targets;
} Reading;

static const char *quote(const char *line)
{
    return strlen(line) > LONGEST_QUOTE ? CONCAT(slice(line, LONGEST_QUOTE), "...") : line;
}

static void note_targets(Reading *reading, const char *text)
{
    while ((text = after_marker(text, "code=")) && reading->targets.count < MOST_TARGETS) {
        char list[LONGEST_SUBJECT], *rest = list;
        snprintf(list, sizeof list, "%.*s", (int)strspn(text, LETTERS DIGITS "_,[]'"), text);
        for (const char *name; (name = strsep(&rest, ",[]'"));)
            if (matches_any(name, "sm_* compute_*") && !strings_have(reading->targets, name))
                PUSH(reading->targets, CONCAT(name));
    }
}

static void note_command(Reading *reading, const char *text)
{
    const char *flags = strstr(text, " -");
    if (!flags || !strstr(flags, " -o "))
        return;
    size_t size = (size_t)(flags - text);
    bool is_shim = memmem(text, size, "/nvcc-shim/", strlen("/nvcc-shim/")) ||
                   (reading->state && memmem(text, size, reading->state, strlen(reading->state)));
    /* A bare nvcc may be the shim's, found by PATH. */
    reading->route = is_shim ? THROUGH_SHIM : strstr(text, "nvcc -") ? UNSEEN : PAST_SHIM;
    reading->saw_shim |= is_shim;
}

/* The shim's own refusal is the best diagnosis there is. True for any line of the shim's. */
static bool take_own_line(Reading *reading, const Diagnostic *diagnostic)
{
    const char *line = diagnostic->line;
    const char *message = after_marker(line, MESSAGE_PREFIX), *fix = after_prefix(line, "fix:");
    size_t label = strspn(line, LETTERS);
    bool is_detail = *reading->notice && label && label <= strlen("PyTorch") &&
                     line[label] == ':' && diagnostic->severity != SEVERITY_ERROR;
    if (fix && is_detail && !reading->saw_refusal && !after_prefix(reading->notice, "warning: ")) {
        reading->saw_refusal = true;
        PUSH(reading->entries,
             {.problem =
                  problem_fix(problem_new("refused", "%s", reading->notice), "%s", trim(fix))});
    }
    if (!is_detail)
        strlcpy(reading->notice, message ? message : "", sizeof reading->notice);
    reading->saw_shim |= message != NULL;
    return message || is_detail;
}

/* As against the summaries in which each tool of a build reports its child's failure. */
static bool is_real_error(const Diagnostic *diagnostic)
{
    const char *text = diagnostic->text, *name_end = text + strspn(text, LETTERS DIGITS "_.");
    bool is_exception = *name_end == ':' && name_end - text > 5 &&
                        (after_prefix(name_end - 5, "Error") || strstr(text, "Exception: "));
    return (diagnostic->severity == SEVERITY_ERROR || is_exception ||
            strstr(text, "undefined reference to") || strstr(text, "CMake Error")) &&
           !matches_any(text, "*CalledProcessError* *Error?compiling?objects* *CompileError* "
                              "*Error?building?extension* *LinkError* *DistutilsExecError* "
                              "*failed?with?exit*");
}

static void take(const Diagnostic *diagnostic, void *context)
{
    Reading *reading = context;
    if (take_own_line(reading, diagnostic))
        return;
    note_command(reading, diagnostic->text);
    note_targets(reading, diagnostic->text);
    Matches *matches = &reading->matcher.matches;
    size_t before = matches->count;
    const Cure *cure = matcher_take(&reading->matcher, diagnostic);
    bool is_new = matches->count > before;
    EACH (entry, reading->entries)
        is_new &= entry->match.cure != cure;
    /* A line such as "CMake Error in CMakeLists.txt:" only leads to its cause. */
    if (is_new && reading->entries.count == 1 && reading->has_bare_lead)
        reading->entries.count = 0;
    reading->has_bare_lead =
        !is_new && !reading->entries.count && ends_with(trim(diagnostic->text), ":");
    if (is_new) {
        PUSH(reading->entries, {matches->at[before], reading->route});
    } else if (!reading->entries.count && is_real_error(diagnostic)) {
        Problem *problem =
            problem_new("unknown-error", "the first error is none that nvcc-shim knows");
        problem_detail(problem, "log", "%s", quote(diagnostic->line));
        problem_fix(problem, "start with this one, since later errors may only follow from it");
        PUSH(reading->entries, {.problem = problem});
    }
}

static void compare_targets(Problem *problem, Strings built)
{
    problem_detail(problem, "built", "%s",
                   built.count
                       ? join(built, " ")
                       : "the log does not say; cuobjdump --list-elf --list-ptx MODULE.so does");
    Machine machine = machine_detect(NULL);
    Archs gpus = machine_archs(&machine);
    Strings needed = {0};
    EACH (gpu, gpus)
        PUSH(needed, arch_name("sm_", *gpu));
    problem_detail(problem, "needed", "%s",
                   needed.count ? join(needed, " ") : "unknown: this machine shows no GPU");
}

/* A log does not say which command made it, so the fix readies the shell for any command. */
static const Problem *with_fix(Problem *problem, const char *fix)
{
    const char *in_shell = replace_all(
        replace_all(fix, RUN_AND_FETCH, "nvcc-shim run --fetch -- true && " RUN_COMMAND),
        RUN_COMMAND, "eval \"$(nvcc-shim env)\"");
    if (same(in_shell, fix))
        return problem_fix(problem, "%s", fix);
    size_t setting = after_prefix(in_shell, "NVCC_SHIM_") ? strcspn(in_shell, " ") : 0;
    if (setting)
        in_shell = CONCAT("export ", slice(in_shell, setting), " &&", in_shell + setting);
    problem_detail(problem, "next", "type the fix, then build again in the same shell");
    return problem_fix(problem, "%s", with_own_command(in_shell));
}

static const Problem *problem_of(const Entry *entry, const Reading *reading)
{
    const Cure *cure = entry->match.cure;
    Problem *problem = problem_new(cure->name, "%s", cure->cause);
    problem_detail(problem, "log", "%s", quote(entry->match.line));
    if (same(cure->name, "no-kernel-image"))
        compare_targets(problem, reading->targets);
    if (cure->edit == ADVICE)
        return with_fix(problem, cure->fix);

    bool had_shim = entry->route == UNSEEN ? reading->saw_shim : entry->route == THROUGH_SHIM;
    if (had_shim && cure->edit != ADVICE_TO_RUN)
        problem_detail(problem, "shim", "was in this build; its cure is turned off, or fell short");
    if (had_shim)
        return with_fix(problem, cure->fix);
    if (reading->saw_shim)
        problem_detail(problem, "shim", "was on PATH, but by PATH alone only nvcc is cured");
    return with_fix(problem, RUN_COMMAND);
}

/* PowerShell and Windows' editors write UTF-16, and mark it. */
static void feed_utf16(DiagnosticReader *reader, FILE *log, const char *mark)
{
    char chunk[16 * KIB] = {mark[0], mark[1]};
    for (size_t size; (size = fread(chunk + 2, 2, sizeof chunk / 2 - 1, log));) {
        const char *text = as_utf8(chunk, 2 + 2 * size);
        diagnostics_feed(reader, text, text ? strlen(text) : 0);
    }
}

Problems examine_log(FILE *log)
{
    Reading *reading = NEW(Reading);
    reading->matcher.circumstances = IN_NVCC | IN_CXX | WITH_PYTORCH | WITH_HALF_MACROS;
    reading->state = state_path("");
    DiagnosticReader reader = {take, reading};
    char chunk[16 * KIB] = "";
    size_t size = fread(chunk, 1, 2, log);
    if (same(chunk, "\xff\xfe") || same(chunk, "\xfe\xff"))
        feed_utf16(&reader, log, chunk);
    else
        for (; size; size = fread(chunk, 1, sizeof chunk, log))
            diagnostics_feed(&reader, chunk, size);
    diagnostics_end(&reader);

    Problems problems = {0};
    EACH (entry, reading->entries)
        PUSH(problems, entry->problem ? entry->problem : problem_of(entry, reading));
    return problems;
}
