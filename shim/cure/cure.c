#include "shim/cure/cures.h"

enum { MOST_RETRIES = 5 };

typedef VECTOR(Remedy) Remedies;

static bool is_final(const Attempt *attempt)
{
    const Outcome *outcome = &attempt->outcome;
    return outcome->succeeded || outcome->signal || outcome_was_cut_short(outcome);
}

static bool is_for_half_macros(const Cure *cure)
{
    return cure->needs & WITH_HALF_MACROS;
}

static Remedies apply_matches(Command *command, Matches matches, const Recompiler *recompiler)
{
    Remedies made = {0};
    bool dropped_macros = false;
    bool raises_standard = FIND(match, matches, match->cure->edit == RAISE_STANDARD);
    EACH (match, matches) {
        /* While its headers cannot be read, any name of PyTorch's may seem to be missing. */
        if (raises_standard && match->cure->needs & WITH_PYTORCH && strstr(match->subject, "::"))
            continue;
        if (recompiler->only_half_macros && !is_for_half_macros(match->cure))
            continue;
        /* A second match must not take the step that is meant for the next try. */
        if (dropped_macros && match->cure->edit == DROP_HALF_CONVERSIONS)
            continue;
        dropped_macros |= is_for_half_macros(match->cure);
        apply_edit(command, match, &recompiler->paths);
        EACH (change, command->changes)
            PUSH(made, {command, *match, *change});
        command->changes.count = 0;
    }
    return made;
}

static Remedies apply_cures(Command *command, const Attempt *failed, const Recompiler *recompiler)
{
    unsigned circumstances = circumstances_of(command, &recompiler->paths);
    Remedies made = apply_matches(command, matches_in(failed->gist, circumstances), recompiler);
    if (made.count)
        return made;
    return apply_matches(command, matches_in(failed->gist, circumstances | NOTHING_ELSE_LEFT),
                         recompiler);
}

static bool is_same_fault(const Match *a, const Match *b)
{
    if (*a->subject)
        return same(a->subject, b->subject);
    if (is_for_half_macros(a->cure))
        return is_for_half_macros(b->cure);
    return same(a->cure->name, b->cure->name) &&
           (a->cure->edit != SKIP_HEADER || same(a->file, b->file));
}

static Treatment treat_one(const Command *asked, Attempt first, const Recompiler *recompiler)
{
    Command *command = command_copy(asked);
    unsigned as_asked = circumstances_of(asked, &recompiler->paths) | NOTHING_ELSE_LEFT;
    Treatment treatment = {first};
    Remedies tried = {0};
    Attempt last = first;
    for (int retries = 0; retries < MOST_RETRIES && !is_final(&last); retries++) {
        Remedies made = apply_cures(command, &last, recompiler);
        if (!made.count)
            break;
        EXTEND(tried, made);
        last = recompiler->compile(command, recompiler->context);

        /* A try that cured nothing new is not shown: its errors may be the edit's own. */
        Matches left = matches_in(last.gist, as_asked);
        Treatment now = {last};
        EXTEND(now.remedies,
               FILTER(remedy, tried,
                      last.outcome.succeeded ||
                          (!is_final(&last) &&
                           !FIND(match, left, is_same_fault(&remedy->match, match)))));
        if (is_final(&last) || now.remedies.count > treatment.remedies.count)
            treatment = now;
    }
    return treatment;
}

/* Adds one step to the whole. False when the whole ends with it. */
static bool take_step(Treatment *whole, Command *step, const Recompiler *recompiler)
{
    Treatment part = treat_one(step, recompiler->compile(step, recompiler->context), recompiler);
    whole->shown.outcome = part.shown.outcome;
    whole->shown.gist = part.shown.gist;
    text_add(&whole->shown.output, text_string(part.shown.output), part.shown.output.count);
    text_add(&whole->shown.errors, text_string(part.shown.errors), part.shown.errors.count);
    EXTEND(whole->remedies, part.remedies);
    return part.shown.outcome.succeeded;
}

int standard_after(const Command *command, const Treatment *treatment)
{
    int standard = asked_standard(command);
    EACH (remedy, treatment->remedies)
        standard = MAX(standard, asked_standard(remedy->command));
    return standard;
}

/* Flags hold for every source of a command, and a source that needs no cure must get none. */
static Treatment treat_apart(const Command *command, Attempt first, const Recompiler *recompiler)
{
    const char *temporary = variable("TMPDIR") ? variable("TMPDIR") : "/tmp";
    const char *pattern = path_join(temporary, "nvcc-shim.XXXXXX");
    const char *folder = command_links(command) ? mkdtemp(slice(pattern, strlen(pattern))) : NULL;
    if (command_links(command) && !folder)
        return (Treatment){first};

    Treatment whole = {0};
    Strings sources = sources_of(command), objects = {0};
    bool goes_on = true;
    for (size_t i = 0; goes_on && i < sources.count; i++) {
        PUSH(objects, folder ? format("%s/%zu-%s.o", folder, i, path_name(sources.at[i])) : NULL);
        goes_on = take_step(&whole, command_for_source(command, i, objects.at[i]), recompiler);
    }
    if (folder && goes_on)
        take_step(&whole, command_for_objects(command, objects), recompiler);
    if (folder)
        remove_tree(folder);
    return whole;
}

Treatment treat(const Command *command, Attempt first, const Recompiler *recompiler)
{
    if (is_final(&first))
        return (Treatment){first};
    if (sources_of(command).count < 2 ||
        !apply_cures(command_copy(command), &first, recompiler).count)
        return treat_one(command, first, recompiler);
    Treatment apart = treat_apart(command, first, recompiler);
    int standard = standard_after(command, &apart);
    if (!apart.shown.outcome.succeeded || standard == asked_standard(command))
        return apart;

    /* The sources may share a type whose layout depends on the standard. */
    Command *raised = command_copy(command);
    raise_standard(raised, standard, "");
    raised->changes.count = 0;
    Treatment again = treat(raised, recompiler->compile(raised, recompiler->context), recompiler);
    EXTEND(again.remedies,
           FILTER(remedy, apart.remedies, remedy->match.cure->edit == RAISE_STANDARD));
    return again;
}

const Cure *cure_to_advise(const Command *command, const Attempt *attempt, const CurePaths *paths)
{
    if (attempt->outcome.succeeded)
        return NULL;
    /* Dropping the half macros has been tried, or the user has ruled it out. */
    unsigned circumstances = circumstances_of(command, paths) & (IN_NVCC | IN_CXX | WITH_PYTORCH);
    Matches matches = matches_in(attempt->gist, circumstances);
    return matches.count ? matches.at[0].cure : NULL;
}
