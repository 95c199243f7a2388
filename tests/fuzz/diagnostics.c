/* A failed compile's output, and the edits that it leads to. */
#include "shim/cure/cures.h"
#include "tests/fuzz/fuzz.h"

void fuzz(const char *text, size_t size)
{
    Text output = {0};
    text_add(&output, text, size);
    Matches matches = matches_in(output, ~0U);

    Command command;
    Strings line = STRINGS("-std=c++14", "-D__CUDA_NO_HALF_OPERATORS__", "-compress-mode=size",
                           "-Xfatbin=-a,-compress-mode,size", "-lnvToolsExt", "-c", "a.cu");
    command_parse(&command, (CommandInput){line});
    EACH (match, matches) {
        assert(*match->line && !strchr(match->line, '\033'));
        /* These would open whichever file the input names. */
        if (match->cure->edit == SKIP_HEADER || match->cure->in_source.count)
            continue;
        apply_edit(&command, match, &(CurePaths){0});
        size_t changes = command.changes.count;
        apply_edit(&command, match, &(CurePaths){0});
        assert(command.changes.count == changes);
    }
    assert(strings_have(command_words(&command), "a.cu"));
}
