#include "shim/speed/syntax.h"

static bool ends_type(const Token *token)
{
    return token->word->is_name || token->word->says & SAYS_TYPE;
}

static bool is_in_default(const Token *at)
{
    const Token *opener = at - at->to_opener;
    while (at > opener && !is(at, "=") && !(is(at, ",") && at - at->to_opener == opener))
        at--;
    return at > opener && is(at, "=");
}

/* Whether the name is being given to something here. `a * b` alone could be a product. */
static bool declares(const Token *at, bool in_parameters)
{
    if (ends_type(at - 1))
        return is_any(at + 1, ",)=;({[:");
    bool follows_type =
        is(at - 1, ">") || (is_any(at - 1, "*&") &&
                            (ends_type(at - 2) || is_any(at - 2, ">*&") || is(at - 2, "const")));
    return follows_type &&
           (is(at + 1, "=") || (in_parameters && is_any(at + 1, ",)") && !is_in_default(at)));
}

static void hide(Word *word, const Token *from, const Token *until)
{
    word->hidden_from = from;
    word->hidden_until = until;
}

static bool is_hidden(const Token *at)
{
    const Word *word = at->word;
    return word->hidden_from && word->hidden_from <= at && at < word->hidden_until;
}

static void hide_template_parameters(const Declaration *declaration)
{
    for (; declaration; declaration = declaration->class) {
        const Head *head = &declaration->head;
        int depth = 0;
        for (const Token *at = head->first; at < head->after_templates; at = past(at)) {
            depth += is(at, "<") - is(at, ">");
            if (depth == 1 && (is(at - 1, "class") || is(at - 1, "typename")) &&
                is_any(at - 2, "<,") && is_any(at + 1, ",>="))
                hide(at->word, at, head->end);
        }
    }
}

static bool is_own_member(const Declaration *declaration, const Word *word)
{
    for (; declaration; declaration = declaration->class)
        if (FIND(name, declaration->member_names, *name == word))
            return true;
    return false;
}

static void note_qualified(const Token *at, const Token *qualifier, const Word *global)
{
    const Word *scope = qualifier->word;
    at->word->sought_in |= scope->is_name ? scope->shown : global->shown;
    at->word->is_member |=
        !scope->shown || scope->names_class || scope->names_other || is_hidden(qualifier);
}

static void note_unqualified(const Declaration *declaration, const Token *at, Namespaces seen)
{
    Word *word = at->word;
    /* Before ::, and after `struct`, a variable of the same name is passed over. */
    bool skips_variables = is(at + 1, "::") || at[-1].word->says & (SAYS_CLASS | SAYS_ENUM);
    if (is_hidden(at) && (!skips_variables || word->hidden_from[-1].word->says))
        return;
    word->is_member = true;
    /* A class's head, and what precedes a member, do not see it yet; its functions' bodies do. */
    const Token *definition = declaration->head.definition;
    if (!skips_variables && definition && at > definition && is_own_member(declaration, word))
        return;
    word->sought_in |= seen;
    word->is_called |= (is(at + 1, "(") && !is(at + 2, ")")) || is(at + 1, "<");
}

/* Namespaces, aliases and classes that a function declares for itself. Returns what it opens. */
static Namespaces note_local(const Token *at)
{
    at->word->is_present |= at[-1].word->says & (SAYS_CLASS | SAYS_ENUM) && is_any(at + 1, "{:");
    at->word->names_other |= is(at - 1, "using") && is(at + 1, "=");
    if (!is(at - 1, "namespace"))
        return 0;
    if (!is(at + 1, "="))
        return namespace_named(at)->shown;
    at->word->shown |= namespace_named(at)->shown;
    return 0;
}

/* Returns false for a name that is used here, as against declared. */
static bool note_declared(const Head *head, const Token *at)
{
    const Token *opener = at - at->to_opener;
    if (opener == at || opener < head->first)
        return false;
    if (head->form == FORM_ENUM)
        return opener == head->body && is_any(at - 1, "{,");
    bool in_class = head->form == FORM_CLASS;
    if (!declares(at, opener == head->parameters))
        return false;
    at->word->is_member |= opener == head->body && in_class;
    if (opener != head->body || !in_class)
        hide(at->word, at, opener == head->parameters ? head->end : past(opener));
    return true;
}

/* A name of its own is the reason that it stays, and no call of another function. */
static bool note_own(const Declaration *declaration, const Token *at)
{
    const Head *head = &declaration->head;
    if (at != head->name || is(at - 1, "::") || head->says & SAYS_FRIEND)
        return false;
    /* An earlier declaration may give it a linkage or a visibility, and a base make it virtual. */
    at->word->is_member |= declaration->class != NULL;
    at->word->sought_in |= declaration->class ? 0 : declaration->scope->name->own;
    return true;
}

void uses_note(const Declaration *declaration, const Token *first, const Token *end)
{
    const Head *head = &declaration->head;
    const Scope *global = declaration->scope;
    while (global->outer)
        global = global->outer;
    hide_template_parameters(declaration);
    Namespaces seen = declaration->seen;
    for (const Token *at = first; at < end; at++) {
        if (is(at, "::") && is(at - 1, "namespace"))
            seen |= namespace_named(at)->shown;
        /* Nothing is deduced from a list in braces, so it can become any class. */
        if (is(at, "{") && is_any(at - 1, "(,") && at->to_opener)
            (at - at->to_opener)[-1].word->has_arguments = true;
        if (!at->word->is_name || note_own(declaration, at) || note_declared(head, at))
            continue;
        seen |= note_local(at);
        at->word->is_scope |= is(at + 1, "::") || is(at + 1, ";");
        at->word->has_arguments |= is(at + 1, "<");
        at->word->is_in_package |= at->origin == FROM_PACKAGE;
        if (at->word->shown && is(at + 1, "::") && !at->word->names_class && !at->word->names_other)
            continue;
        const Token *before = at - 1 - (is(at - 1, "template") || is(at - 1, "~"));
        bool is_member = is(before, ".") || (is(before, "->") && before[-1].word->is_name);
        if (is(before, "::"))
            note_qualified(at, before - 1, global->name);
        else if (is_member && !is(at + 1, "::") && !is(at - 1, "~") && !is(at + 1, "<"))
            at->word->is_member = true;
        else
            note_unqualified(declaration, at, seen);
        at->word->is_member |= is_member || is(before, "->");
        /* After `using std::swap;` a member called swap no longer hides the others. */
        at->word->is_called |= is(before, "::") && is(at + 1, ";") && head->definition;
    }
}
