#include "shim/cli/cli.h"

const char *coloured(Colour colour, const char *text)
{
    if (!isatty(STDOUT_FILENO) || variable("NO_COLOR") || same(variable("TERM"), "dumb"))
        return text;
    return format("\033[%dm%s\033[0m", (int)colour, text);
}

/* The length of the valid UTF-8 character at `text`, by jansson's own judgement; or 0. */
static size_t character_size(const char *text)
{
    for (size_t size = 1; size <= 4 && text[size - 1]; size++) {
        json_t *character = json_stringn(text, size);
        json_decref(character);
        if (character)
            return size;
    }
    return 0;
}

json_t *json_text(const char *text)
{
    if (!text)
        return json_null();
    text = masked(text);
    Text valid = {0};
    for (size_t size; *text; text += size ? size : 1) {
        size = character_size(text);
        text_append(&valid, size ? slice(text, size) : "\ufffd");
    }
    return json_string(text_string(valid));
}

json_t *json_texts(Strings texts)
{
    json_t *array = json_array();
    texts = masked_words(texts);
    EACH (text, texts)
        json_array_append_new(array, json_text(*text));
    return array;
}

json_t *json_version(Version version)
{
    return json_text(version.major ? version_text(version) : NULL);
}

json_t *json_problem(const Problem *problem)
{
    if (!problem)
        return json_null();
    Strings details = {0};
    EACH (detail, problem->details)
        PUSH(details, CONCAT(detail->label, ": ", detail->text));
    return json_pack("{so so so so}", "id", json_text(problem->id), "message",
                     json_text(problem->what), "details", json_texts(details), "fix",
                     json_text(problem->fix));
}

json_t *json_toolkit(const Toolkit *toolkit)
{
    if (!toolkit)
        return json_null();
    Strings targets = {0};
    EACH (target, toolkit->targets)
        PUSH(targets, arch_name("sm_", *target));
    return json_pack("{so so so so so so}", "version", json_version(toolkit->version), "root",
                     json_text(toolkit->root), "nvcc", json_text(toolkit->nvcc), "targets",
                     json_texts(targets), "newest_gcc",
                     toolkit->newest_gcc ? json_integer(toolkit->newest_gcc) : json_null(),
                     "skipped", json_text(toolkit->defect));
}

json_t *json_torch(const Torch *torch)
{
    if (!torch)
        return json_null();
    return json_pack("{so so so}", "version", json_text(torch->version), "cuda",
                     json_version(torch->cuda), "path", json_text(torch->folder));
}

void json_print(json_t *value)
{
    json_dumpf(value, stdout, JSON_INDENT(2));
    json_decref(value);
    putchar('\n');
}
