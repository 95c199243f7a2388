#include "shim/speed/syntax.h"

/* A declaration with one of these leaves something in the object, used or not. */
#define EMITTING_ATTRIBUTES "used constructor destructor alias ifunc global constant managed"

static bool has_attribute(const Head *head, const char *names)
{
    const Token *end = head->body ? head->body : head->end;
    for (const Token *at = head->first; at < end; at = past(at)) {
        bool is_list = is(at - 1, "__attribute__") || (is(at, "[") && is(at + 1, "["));
        for (const Token *inner = at; is_list && inner < past(at); inner++)
            if (inner->word->is_name &&
                matches_any(replace_all(inner->word->text, "__", ""), names))
                return true;
    }
    return false;
}

/* `static Registrar first(name);` has the shape of a function's declaration. */
static bool may_be_object(const Head *head, bool is_private)
{
    const Token *at = head->parameters + 1;
    if (head->body || head->is_operator || is(at, ")") || at->word->says ||
        is(head->name - 1, "void"))
        return false;
    return head->says & (SAYS_STATIC | SAYS_INLINE) || is_private ||
           (head->says & SAYS_CONST && !head->is_indirect);
}

/* Such as `const int limit = 8`, which no constructor and no other file sees. */
static bool is_plain_constant(const Head *head)
{
    for (const Token *at = head->name + 1; at < head->end; at++)
        if (at->word->is_name)
            return false;
    return head->says & SAYS_CONST && head->says & SAYS_TYPE && !(head->says & SAYS_EXTERN) &&
           (!head->is_indirect || head->says & SAYS_STATIC);
}

bool always_matters(const Head *head, bool in_class, bool in_private_namespace)
{
    if (head->is_template || head->says & SAYS_TYPEDEF || head->form == FORM_USING)
        return false;
    if (has_attribute(head, EMITTING_ATTRIBUTES))
        return true;
    if (in_class)
        return head->form == FORM_VARIABLE && head->says & SAYS_INLINE &&
               !(head->says & SAYS_CONSTEXPR);
    if (head->form == FORM_VARIABLE)
        return has_attribute(head, "device") ||
               !(head->says & SAYS_CONSTEXPR || is_plain_constant(head) ||
                 (head->says & SAYS_EXTERN && !head->has_value));
    if (head->form != FORM_FUNCTION)
        return head->form == FORM_UNKNOWN;
    return head->body ? !(head->says & (SAYS_INLINE | SAYS_STATIC | SAYS_CONSTEXPR))
                      : may_be_object(head, in_private_namespace);
}

static bool is_template_parameter(const Head *head, const Word *word)
{
    for (const Token *at = head->first; at < head->after_templates; at++)
        if (at->word == word)
            return true;
    return false;
}

/* The name of the type in `const a::b<c> &`. NULL for a type that is computed, and for a value. */
static const Token *type_name(const Token *at, const Token *end)
{
    const Token *name = NULL;
    for (at += is(at, "const"); at < end && (is(at, "::") || at->word->is_name); at++) {
        if (at->word->is_name && name == at - 1)
            break;
        name = at->word->is_name ? at : name;
    }
    if (name && is(at, "<") && (at = angle_closer(at)))
        at++;
    while (at && at < end && (is(at, "const") || is(at, "*") || is(at, "&") || at->word->is_name))
        at++;
    return at == end ? name : NULL;
}

/* The types of a list of arguments or parameters, as far as they are plainly named. */
static Names types_in(const Token *opener, const Token *closer)
{
    Names types = {0};
    for (const Token *start = opener + 1, *at = start; at && at <= closer;) {
        if (at == closer || is(at, ",")) {
            if (type_name(start, at))
                PUSH(types, type_name(start, at));
            start = at + 1;
        }
        at = is(at, "<") ? angle_closer(at) : at;
        at = at ? past(at) : NULL;
    }
    return types;
}

Names types_specialised(const Head *head)
{
    Names types = {0};
    EXTEND(types, head->qualifiers);
    if (head->arguments && head->name)
        EACH (type, types_in(head->arguments, angle_closer(head->arguments)))
            if (!is_template_parameter(head, (*type)->word))
                PUSH(types, *type);
    return types;
}

/* In `operator<<(ostream &, const List<T> &)`, no conversion can make the List. */
static bool is_deduced(const Head *head, const Token *type)
{
    const Token *closer = is(type + 1, "<") ? angle_closer(type + 1) : NULL;
    return FIND(argument, closer ? types_in(type + 1, closer) : (Names){0},
                is_template_parameter(head, (*argument)->word) && !is(*argument - 1, "::"));
}

Names types_taken(const Head *head, bool deduced)
{
    Names types = {0};
    EACH (type, types_in(head->parameters, past(head->parameters) - 1))
        if (!is_template_parameter(head, (*type)->word) && is_deduced(head, *type) == deduced)
            PUSH(types, *type);
    return types;
}

bool constructor_converts(const Head *head)
{
    const Token *closer = past(head->parameters) - 1;
    Names types = types_in(head->parameters, closer);
    bool is_second = false;
    for (const Token *at = head->parameters + 1; at && at < closer; at = at ? past(at) : NULL) {
        if (is(at, "=") || is(at, "..."))
            return true;
        if (is(at, ",") && is_second)
            return false;
        is_second |= is(at, ",");
        at = is(at, "<") && !(at = angle_closer(at)) ? closer - 1 : at;
    }
    bool copies = types.count && types.at[0]->word == head->name->word && !head->is_template &&
                  !is(types.at[0] + 1, "<");
    return !is_second && !copies && closer > head->parameters + 1;
}

bool has_plain_body(const Head *head)
{
    for (const Token *at = head->first; at < head->parameters; at++)
        if (is(at, "auto"))
            return false;
    return head->body && !(head->says & SAYS_CONSTEXPR) && !has_attribute(head, "device global");
}
