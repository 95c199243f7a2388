/* `log`: the journal. */
#include "shim/cli/cli.h"

enum { USUAL_ENTRIES = 50 };

static const char *time_text(time_t when)
{
    char text[32] = "?";
    struct tm parts;
    if (localtime_r(&when, &parts))
        strftime(text, sizeof text, "%Y-%m-%d %H:%M:%S", &parts);
    return CONCAT(text);
}

int command_log(const Invocation *invocation)
{
    Journal journal = journal_read();
    if (!invocation->options[CLI_ALL] && journal.count > USUAL_ENTRIES) {
        journal.at += journal.count - USUAL_ENTRIES;
        journal.count = USUAL_ENTRIES;
    }
    if (invocation->options[CLI_JSON]) {
        json_t *entries = json_array();
        EACH (entry, journal)
            json_array_append_new(entries, json_pack("{sI so so}", "time", (json_int_t)entry->when,
                                                     "subject", json_text(entry->subject), "text",
                                                     json_text(entry->text)));
        json_print(entries);
        return 0;
    }
    EACH (entry, journal) {
        if (entry == journal.at || entry->when != entry[-1].when ||
            !same(entry->subject, entry[-1].subject))
            printf("%s  %s\n", coloured(YELLOW, time_text(entry->when)), printable(entry->subject));
        printf("  %s\n", printable(entry->text));
    }
    if (!journal.count)
        say("the journal is empty: the shim has changed nothing");
    return 0;
}
