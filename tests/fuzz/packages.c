/* An installer's records of a package, and what the loader prints. */
#include "shim/check/check.h"
#include "tests/fuzz/fuzz.h"

/* Any name comes back from a RECORD as Python's csv module writes it. */
static void check_record(const char *name)
{
    const char *field =
        strpbrk(name, ",\"") ? CONCAT("\"", replace_all(name, "\"", "\"\""), "\"") : name;
    Strings paths = record_paths(CONCAT("first,,\r\n", field, ",sha256=x,12\n"), "");
    assert(paths.count == 2 && same(paths.at[1], name));
}

void fuzz(const char *text, size_t size)
{
    Metadata metadata = metadata_parse(text);
    assert(metadata.version && (!metadata.torch || strings_have(metadata.requires, "torch")));
    EACH (path, record_paths(text, size % 2 ? ".so" : ""))
        assert(!strchr(*path, '\n'));
    EACH (complaint, trace_parse(text).complaints)
        assert(complaint->file && complaint->what);
    EACH (line, split(text, "\n")) {
        check_record(*line);
        Origin origin = origin_parse(*line, "name", "1.0");
        assert(origin.requirement && *origin.requirement != '-');
        assert(origin.kind != FROM_PATH || *origin.place == '/');
    }
}
