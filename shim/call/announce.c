#include "shim/call/call.h"

static const char *subject_of(const Command *command)
{
    const char *source = command_input(command, "*.cu " CXX_SOURCES);
    source = source ? source : command_cuda_source(command);
    return path_absolute(source ? source : ".");
}

/* The highest level of note that is shown; -1 for none. A log file needs at least 1. */
static int shown_level(const Settings *settings)
{
    const char *verbose = settings_value(settings, KEY_VERBOSE);
    if (!settings_are(settings, KEY_LOG, "none") && !same(verbose, "2"))
        return DECISION;
    return take_number(&verbose);
}

static const char *text_of(const Note *entry)
{
    return entry->problem ? problem_text(entry->problem, MESSAGE_PREFIX "warning: ")
                          : CONCAT(MESSAGE_PREFIX, printable(entry->text), "\n");
}

/* Returns the notices that the build had not had. */
static Strings deliver(Strings notices, const Settings *settings, bool may_print)
{
    if (!notices.count || settings_are(settings, KEY_VERBOSE, "quiet"))
        return notices;
    if (build_defers_notices())
        return build_new_notices(notices);
    /* pip and uv hide this stderr unless the build fails. */
    bool is_hidden = build_of_call()->installer && !isatty(STDERR_FILENO);
    int terminal = is_hidden ? open("/dev/tty", O_WRONLY | O_CLOEXEC | O_NONBLOCK) : -1;
    if (!may_print && terminal < 0)
        return notices;
    Strings fresh = build_new_notices(notices);
    const char *text = join(fresh, "");
    write_all(terminal, text, strlen(text));
    close(terminal);
    if (may_print && (shown_level(settings) < DECISION || !settings_are(settings, KEY_LOG, "none")))
        write_all(STDERR_FILENO, text, strlen(text));
    return fresh;
}

/* The last `changes` notes are changes to one command, which the journal keeps for each file. */
static void tell(const Settings *settings, bool may_print, const char *subject,
                 const char *headline, size_t changes)
{
    int level = shown_level(settings);
    Strings notices = {0}, verbose = {0}, journal = STRINGS(headline);
    EACH (entry, notes_take()) {
        if (level >= DECISION && (int)entry->level <= level)
            PUSH(verbose, text_of(entry));
        if (entry->level == NOTICE)
            PUSH(notices, text_of(entry));
    }
    Set fresh = set_of(deliver(notices, settings, may_print));
    const char *log = settings_value(settings, KEY_LOG), *lines = join(verbose, "");
    if (same(log, "none"))
        write_all(STDERR_FILENO, lines, strlen(lines));
    else if (verbose.count && file_append_private(log, lines) < 0)
        say("cannot write the log %s: %s", log, strerror(errno));
    for (size_t i = 0; i < notices.count; i++)
        if (i + changes >= notices.count || set_has(&fresh, notices.at[i]))
            strings_extend(&journal, split(notices.at[i] + strlen(MESSAGE_PREFIX), "\n"));
    journal_append(subject, journal);
}

void announce_notes(const Settings *settings, bool may_print)
{
    tell(settings, may_print, path_absolute("."), NULL, 0);
}

void announce(const Call *call, Command *command)
{
    const Context *context = &call->context;
    size_t changes = command->changes.count;
    EACH (change, command->changes)
        note(NOTICE, "%s", change_text(change));
    command->changes = (__typeof__(command->changes)){0};
    if (shown_level(&context->settings) >= DECISION)
        note(DECISION, "run: %s", call_shell_line(call, command));
    bool is_chosen = command->driver == DRIVER_NVCC && context->selection.by != BY_DEFAULT &&
                     !command_is_query(command);
    /* PyTorch parses what its C++ compiler answers, stderr included. */
    if (command->driver == DRIVER_CXX && command_is_query(command) &&
        shown_level(&context->settings) >= DECISION)
        notes_take();
    tell(&context->settings, !command_is_probe(command), subject_of(command),
         is_chosen ? selection_text(&context->selection) : NULL, changes);
}

void refuse_on(const Call *call, const Problem *problem)
{
    if (!problem)
        return;
    tell(&call->context.settings, false, subject_of(call->command), NULL, 0);
    journal_append(subject_of(call->command), split(problem_text(problem, "refused: "), "\n"));
    stop(problem);
}
