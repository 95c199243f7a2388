#include "shim/check/check.h"

/* Enough for a first look at PyTorch on a network disk. */
enum { TRACE_SECONDS = 120 };

#define SEPARATORS " :;$\t\n"

/* The loader's lists cannot quote, so such a directory is handed over as an open descriptor. */
static const char *directory_name(const char *directory)
{
    static VECTOR(Library) opened;
    if (!strpbrk(directory, SEPARATORS))
        return directory;
    const Library *known = FIND(each, opened, same(each->path, directory));
    if (known)
        return known->name;
    const char *name = format("/proc/self/fd/%d", open(directory, O_PATH | O_DIRECTORY));
    PUSH(opened, {name, directory});
    return name;
}

/* The text between the first `opening` and the next `closing`; or NULL. */
static const char *between(const char *line, const char *opening, const char *closing)
{
    const char *start = after_marker(line, opening), *end = start ? strstr(start, closing) : NULL;
    return end ? slice(start, (size_t)(end - start)) : NULL;
}

/* What follows the marker, without the bracket that ends the line; or NULL. */
static const char *bracketed(const char *line, const char *marker)
{
    const char *rest = after_marker(line, marker);
    return rest && ends_with(rest, ")") ? slice(rest, strlen(rest) - 1) : NULL;
}

static void read_library(Trace *trace, const char *line)
{
    const char *name = between(line, "\t", " => ");
    const char *path = between(line, name ? " => " : "\t", " (0x");
    if (name || (path && *path == '/'))
        PUSH(trace->libraries, {name ? name : path_name(path), path});
}

static Complaint complaint_in(const char *line)
{
    const char *symbol = after_prefix(line, "undefined symbol: ");
    symbol = symbol ? symbol : after_prefix(line, "symbol ");
    if (symbol)
        return (Complaint){LACKS_SYMBOL, bracketed(line, "\t("), before_any(symbol, ", \t")};
    if (strstr(line, ": version `"))
        return (Complaint){LACKS_VERSION, bracketed(line, "' not found (required by "),
                           between(line, ": version `", "'"), between(line, ": ", ": version `")};
    return (Complaint){REFUSED, between(line, "object '", "' from LD_PRELOAD"),
                       between(line, "cannot be preloaded (", "): ignored")};
}

Trace trace_parse(const char *output)
{
    Trace trace = {0};
    EACH (line, split(output, "\n")) {
        Complaint complaint = complaint_in(*line);
        if (**line == '\t')
            read_library(&trace, *line);
        else if (complaint.file && complaint.what &&
                 (complaint.library || complaint.kind != LACKS_VERSION))
            PUSH(trace.complaints, complaint);
    }
    return trace;
}

Trace trace_run(TraceRequest request)
{
    Strings files = split(variable("LD_PRELOAD"), " :");
    Strings directories = STRINGS(variable("LD_LIBRARY_PATH"));
    EACH (file, request.files)
        PUSH(files, path_join(directory_name(path_parent(*file)), path_name(*file)));
    EACH (directory, request.directories)
        PUSH(directories, directory_name(*directory));
    Outcome outcome = child_ask((Child){
        .words = STRINGS(request.loader, request.program),
        .changes = STRINGS("LD_TRACE_LOADED_OBJECTS=1", request.binds ? "LD_WARN=1" : "LD_WARN",
                           "LD_BIND_NOW=1", CONCAT("LD_PRELOAD=", join(files, ":")),
                           CONCAT("LD_LIBRARY_PATH=", join(directories, ":")), "LD_AUDIT",
                           "LD_DEBUG", "LD_VERBOSE", "LC_ALL=C"),
        .seconds = TRACE_SECONDS});
    Trace trace = trace_parse(outcome.text);
    const char *said = after_marker(outcome.text, "error while loading shared libraries: ");
    if (!outcome.succeeded)
        trace.failure = said ? before_any(said, "\n") : outcome_text(&outcome);
    trace.could_not_ask = outcome.error || outcome.timed_out;
    return trace;
}
