#include "shim/call/announce.h"

#include "shim/base/journal.h"
#include "shim/base/path.h"
#include "shim/base/quote.h"
#include "shim/call/real_call.h"

#include <errno.h>
#include <fcntl.h>
#include <unistd.h>

static const char *subject_of(const Plan *plan)
{
    const char *source = command_cuda_source(&plan->command);
    return path_absolute(source ? source : ".");
}

static void append_to_log(const char *path, Text text)
{
    int log = open(path, O_WRONLY | O_APPEND | O_CREAT | O_CLOEXEC | O_NONBLOCK, 0666);
    if (log < 0 || !write_all(log, text.at, text.count))
        say("cannot write the log %s: %s", path, strerror(errno));
    if (log >= 0)
        close(log);
}

/* The highest level of note that is shown; -1 for none. A log file is of no use with less than 1.
 */
static int shown_level(const Settings *settings)
{
    const char *verbose = settings_value(settings, KEY_VERBOSE);
    if (!settings_are(settings, KEY_LOG, "none") && !same(verbose, "2"))
        return DECISION;
    return take_number(&verbose);
}

static const char *line_of(const Note *entry)
{
    return CONCAT(MESSAGE_PREFIX, printable(entry->text), "\n");
}

void announce_notes(const Settings *settings, bool with_notices, const char *subject,
                    const char *headline)
{
    int level = shown_level(settings);
    bool has_log = !settings_are(settings, KEY_LOG, "none");
    with_notices &= !settings_are(settings, KEY_VERBOSE, "quiet");
    Text errors = {0}, log = {0};
    Strings journal = STRINGS(headline);
    Notes notes = notes_take();
    EACH (entry, notes) {
        bool is_verbose = level >= DECISION && (int)entry->level <= level;
        if ((is_verbose && !has_log) || (entry->level == NOTICE && with_notices))
            text_append(&errors, line_of(entry));
        if (is_verbose && has_log)
            text_append(&log, line_of(entry));
        if (entry->level == NOTICE)
            PUSH(journal, entry->text);
    }
    write_all(STDERR_FILENO, errors.at, errors.count);
    if (log.count)
        append_to_log(settings_value(settings, KEY_LOG), log);
    journal_append(subject, journal);
}

void announce(Plan *plan)
{
    Command *command = &plan->command;
    EACH (change, command->changes)
        note(NOTICE, "%s", change_text(change));
    command->changes.count = 0;
    if (shown_level(&plan->settings) >= DECISION)
        note(DECISION, "run: %s", plan_shell_line(plan));
    bool is_chosen = plan->selection.by != BY_DEFAULT && !command_is_query(command);
    announce_notes(&plan->settings, !command_is_probe(command), subject_of(plan),
                   is_chosen ? selection_text(&plan->selection) : NULL);
}

void refuse_on(Plan *plan, const Problem *problem)
{
    if (!problem)
        return;
    announce_notes(&plan->settings, false, subject_of(plan), NULL);
    journal_append(subject_of(plan), split(problem_text(problem, "refused: "), "\n"));
    stop(problem);
}
