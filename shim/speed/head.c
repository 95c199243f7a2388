#include "shim/speed/syntax.h"

/* Never beyond the declaration, so that a < that compares cannot join two of them. */
const Token *angle_closer(const Token *opener)
{
    int depth = 0;
    for (const Token *at = opener; *at->word->text && !is_any(at, ";)]}"); at = past(at)) {
        if (is(at, "{") && !is_any(past(at), ",>.&|"))
            return NULL;
        depth += is(at, "<") && (at[-1].word->is_name || is(at - 1, "template"));
        if (is(at, ">") && --depth == 0)
            return at;
    }
    return NULL;
}

static const Token *past_semicolon(const Token *at, const Token *limit)
{
    while (at < limit && !is(at, ";"))
        at = past(at);
    return at + (at < limit);
}

/* From a function's parameters on, or from where the head could not be understood. */
static void skip_function(Head *head, const Token *at, const Token *limit)
{
    for (; at < limit && !is(at, ";"); at = past(at)) {
        if (!head->definition && is_any(at, ":{"))
            head->definition = at;
        /* Else it was a member's initialiser, a value, a try block or a requirement. */
        const Token *next = past(at);
        if (is(at, "{") && !is_any(next, ",{>.(&|") && !is(next, "...") && !is(next, "catch") &&
            !is(at - 1 - (is(at - 1, ")") ? at[-1].to_opener + 1 : 0), "requires")) {
            head->body = at;
            head->end = next + is(next, ";");
            return;
        }
    }
    head->end = at + (at < limit);
}

static bool holds_parameters(const Token *opener)
{
    const Token *next = past(opener);
    return !is_any(opener + 1, "*&") && !is(next, "(") && !(is(next, "[") && !is(next + 1, "["));
}

/* Returns the token that ends the head, or NULL. */
static const Token *read_to_name(Head *head, const Token *limit)
{
    for (const Token *at = head->after_templates; at < limit; at = past(at)) {
        head->says |= at->word->says;
        if (is(at, "operator")) {
            head->is_operator = true;
            if (!is(at - 1, "::"))
                head->qualifiers.count = 0;
            head->name = NULL;
            for (at += is(at + 1, "(") ? 3 : 1; at < limit && !is_any(at, "(;");)
                at = past(at);
            return at;
        }
        if (is(at, "requires") || is(at, "concept") || (is(at, "template") && !is(at - 1, "::")))
            return NULL;
        if (at->word->says & (SAYS_GROUP | SAYS_EXPLICIT) && is(at + 1, "(")) {
            at++;
        } else if (at->word->is_name) {
            if (!is(at - 1 - (is(at - 1, "~") || is(at - 1, "template")), "::"))
                head->qualifiers.count = 0;
            head->name = at;
            head->arguments = is(at + 1, "<") ? at + 1 : NULL;
            if (head->arguments && !(at = angle_closer(at + 1)))
                return NULL;
            if (is(at + 1, "::"))
                PUSH(head->qualifiers, head->name);
        } else if (is_any(at, "({=;:,") || (is(at, "[") && !is(at + 1, "["))) {
            return at;
        } else if (is_any(at, "*&") || at->word->says & SAYS_TYPE) {
            head->is_indirect |= is_any(at, "*&");
            head->name = NULL;
        }
    }
    return NULL;
}

/* In `struct tm now{}` the name is a variable's. */
static bool names_its_type(const Head *head)
{
    const Token *before = head->name ? head->name - 1 : NULL;
    return !head->is_indirect && (!before || !(before->word->is_name || is(before, ">")));
}

static void skip_type(Head *head, const Token *at, const Token *limit)
{
    head->form = head->says & SAYS_ENUM ? FORM_ENUM : FORM_CLASS;
    head->end = past_semicolon(at, limit);
    for (; at < head->end; at = past(at))
        head->body = is(at, "{") ? at : head->body;
    /* What follows the body declares something too. */
    if (head->body && !is(past(head->body), ";"))
        head->form = FORM_UNKNOWN;
}

static bool has_one_declarator(const Token *at, const Token *end)
{
    for (; at < end && !is(at, ","); at = past(at))
        if (is(at, "<") && at[-1].word->is_name && angle_closer(at))
            at = angle_closer(at);
    return at >= end;
}

/* `using`, `static_assert`, and a namespace's other name. */
static void read_statement(Head *head, const Token *at, const Token *limit)
{
    head->form = FORM_USING;
    head->end = past_semicolon(at, limit);
    bool names_one = is(at, "using") && !is(at + 1, "namespace") && !is(at + 1, "enum");
    for (const Token *next = at; next < head->end && !head->has_value; next = past(next)) {
        names_one &= !is(next, "operator") && !is(next, ",");
        head->has_value = is(next, "=");
    }
    head->name = !names_one ? NULL : head->has_value ? at + 1 : head->end - 2;
}

Head head_read(const Token *first, const Token *limit)
{
    Head head = {.first = first};
    const Token *at = first + is(first, "__extension__");
    /* It only says that another file holds the code. */
    if (is(at, "extern") && is(at + 1, "template")) {
        head.is_template = true;
        at += 2;
    }
    while (at && is(at, "template") && is(at + 1, "<")) {
        head.is_template |= !is(at + 2, ">");
        at = angle_closer(at + 1);
        at = at ? at + 1 : NULL;
    }
    head.after_templates = at;
    if (at && (is(at, "using") || is(at, "namespace") || is(at, "static_assert"))) {
        read_statement(&head, at, limit);
        return head;
    }
    const Token *stop = at ? read_to_name(&head, limit) : NULL;
    if (!stop || stop >= limit) {
        head.is_template |= is(first, "template") && is(first + 1, "<") && !is(first + 2, ">");
        skip_function(&head, first, limit);
    } else if (is(stop, "(")) {
        bool follows_name = head.name && (stop == head.name + 1 || head.arguments);
        skip_function(&head, stop, limit);
        if (head.is_operator || (follows_name && holds_parameters(stop) &&
                                 (head.body || has_one_declarator(stop, head.end))))
            head.form = FORM_FUNCTION;
        head.parameters = stop;
    } else if (head.says & (SAYS_CLASS | SAYS_ENUM) && is_any(stop, "{:;") &&
               names_its_type(&head)) {
        skip_type(&head, stop, limit);
    } else {
        head.end = past_semicolon(stop, limit);
        for (at = stop; at < head.end; at = past(at))
            head.has_value |= is_any(at, "={");
        if (head.name && has_one_declarator(stop, head.end))
            head.form = FORM_VARIABLE;
    }
    if (head.form == FORM_UNKNOWN)
        head = (Head){.says = head.says, first, first, head.end, .is_template = head.is_template};
    return head;
}
