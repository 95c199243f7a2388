#include "shim/speed/syntax.h"

enum { DEEPEST = 200 };

typedef struct {
    Declarations found;
    Words namespaces;
    int depth;
} Reader;

static bool is_type(const Head *head)
{
    return head->form == FORM_CLASS || head->form == FORM_ENUM;
}

static void note_name(const Declaration *declaration)
{
    const Head *head = &declaration->head;
    Word *name = head->name && !(head->says & SAYS_FRIEND) ? head->name->word : NULL;
    Namespaces home = declaration->class ? 0 : declaration->scope->name->own;
    if (name && is_type(head)) {
        name->names_class = true;
        name->class_in |= home;
    } else if (name && (head->form == FORM_VARIABLE || head->has_value)) {
        name->names_other = true;
        name->other_in |= home;
    }
}

/* Those of the names that are surely a class's own: an alias may stand for any type. */
static Words classes_among(const Declaration *declaration, Names names)
{
    Words classes = {0};
    EACH (each, names) {
        const Token *name = *each;
        Word *word = name->word;
        Namespaces places = is(name - 1, "::")   ? name[-2].word->shown
                            : declaration->class ? 0
                                                 : declaration->seen;
        if (places ? word->class_in & places && !(word->other_in & places)
                   : word->names_class && !word->names_other)
            PUSH(classes, word);
    }
    return classes;
}

/* `Type (member);` is data, in the shape of a function that lacks a type. */
static bool is_data_in_parentheses(const Head *head, const Word *class)
{
    if (head->form != FORM_FUNCTION || !head->name || head->name->word == class || head->body)
        return false;
    const Token *start = head->qualifiers.count ? head->qualifiers.at[0] : head->name;
    for (const Token *at = head->after_templates; at < start; at = past(at))
        if (at->word->is_name || at->word->says & SAYS_TYPE)
            return false;
    return true;
}

/* Data makes the layout, and `using Base::Base` brings constructors. */
static bool is_part_of_class(const Head *head, const Word *class)
{
    return head->form == FORM_UNKNOWN || is_data_in_parentheses(head, class) ||
           (head->form == FORM_USING && !(head->has_value && head->name)) ||
           (head->form == FORM_VARIABLE && !(head->says & (SAYS_TYPEDEF | SAYS_CONSTEXPR)));
}

static bool may_convert(const Head *member, const Word *class)
{
    if (member->form != FORM_FUNCTION)
        return member->form == FORM_UNKNOWN || (is(member->first, "using") && !member->has_value);
    return member->name && member->name->word == class &&
           !(member->says & SAYS_EXPLICIT && !is(member->after_templates + 1, "(")) &&
           constructor_converts(member);
}

static Declaration *declaration_of(Reader *reader, const Head *head, Declaration place);

static void read_members(Reader *reader, Declaration *class)
{
    const Token *limit = past(class->head.body) - 1;
    Word *name = class->head.name ? class->head.name->word : NEW(Word);
    const Declaration place = {.scope = class->scope, .seen = class->seen, .class = class};
    for (const Token *at = class->head.body + 1; at < limit;) {
        if (is(at + 1, ":") && matches_any(at->word->text, "public protected private")) {
            at += 2;
            continue;
        }
        Head head = head_read(at, limit);
        Declaration *member = declaration_of(reader, &head, place);
        name->converts |= may_convert(&head, name);
        class->always_stays |= member->always_stays && !class->head.is_template;
        if (head.name && !(head.says & SAYS_FRIEND))
            PUSH(class->member_names, head.name->word);
        member->stays_with_class = head.says & SAYS_VIRTUAL;
        if (!is_part_of_class(&head, name))
            PUSH(class->members, member);
        at = head.end;
    }
}

static Declaration *declaration_of(Reader *reader, const Head *head, Declaration place)
{
    Declaration *made = NEW(Declaration);
    *made = place;
    made->head = *head;
    made->always_stays = always_matters(head, place.class, place.scope->is_private);
    EACH (qualifier, head->qualifiers)
        made->seen |=
            (*qualifier)->origin == FROM_PACKAGE ? ALL_NAMESPACES : (*qualifier)->word->shown;
    made->classes = classes_among(made, types_specialised(head));
    if (head->form == FORM_FUNCTION && !place.class && !head->qualifiers.count) {
        made->deduced = classes_among(made, types_taken(head, true));
        if (head->is_operator)
            made->operands = classes_among(made, types_taken(head, false));
    }
    note_name(made);
    if (head->form == FORM_CLASS && head->body && reader->depth++ < DEEPEST)
        read_members(reader, made);
    reader->depth -= head->form == FORM_CLASS && head->body;
    return made;
}

Word *namespace_named(const Token *at)
{
    while (*at[1].word->text && !is(at + 1, ";"))
        at++;
    return at->word;
}

/* From here on, what `space` shows is also found by way of `through`. */
static void show(const Reader *reader, const Word *through, const Word *space)
{
    EACH (each, reader->namespaces)
        if ((*each)->shown & through->own)
            (*each)->shown |= space->shown;
}

static const Scope *scope_within(Reader *reader, const Scope *outer, Word *name, bool is_open)
{
    if (!name->own) {
        name->own = (Namespaces)1 << reader->namespaces.count % (CHAR_BIT * sizeof name->own);
        name->shown |= name->own;
        PUSH(reader->namespaces, name);
    }
    /* It may be opened again without the word `inline`. */
    name->is_inline |= is_open;
    Scope *scope = NEW(Scope);
    *scope = (Scope){name, name->is_inline, outer && outer->is_private, outer};
    if (outer && is_open)
        show(reader, outer->name, name);
    return scope;
}

static void read_scope(Reader *reader, const Scope *scope, const Token *at, const Token *limit);

/* A namespace, or extern "C" with braces. Returns the end, or NULL. */
static const Token *read_block(Reader *reader, const Scope *outer, const Token *first)
{
    bool is_namespace = is(first + is(first, "inline"), "namespace");
    if (reader->depth > DEEPEST || (!is_namespace && !(is(first, "extern") && is(first + 2, "{"))))
        return NULL;
    const Scope *scope = outer;
    const Token *at = first;
    for (; *at->word->text && !is_any(at, "{="); at = past(at))
        if (at->word->is_name)
            scope =
                scope_within(reader, scope, at->word, is(first, "inline") || is(at - 1, "inline"));
    if (is(at, "=") && scope != outer)
        show(reader, scope->name, namespace_named(at));
    if (!is(at, "{"))
        return NULL;
    if (is_namespace && scope == outer) {
        Scope *unnamed = NEW(Scope);
        *unnamed = (Scope){outer->name, true, true, outer};
        scope = unnamed;
    }
    reader->depth++;
    read_scope(reader, scope, at + 1, past(at) - 1);
    reader->depth--;
    return past(at);
}

static bool is_of_library(const Token *at, const Token *end)
{
    while (at < end && at->origin != FROM_PACKAGE)
        at++;
    return at == end;
}

/* `template class List<int>;` emits every member, perhaps for another file. */
static void note_instantiated(const Token *at)
{
    for (; *at->word->text && !is(at, ";"); at = past(at))
        at->word->is_instantiated |= is(at + 1, "<");
}

static void keep_whole(Declaration *declaration)
{
    declaration->always_stays = true;
    EACH (member, declaration->members)
        keep_whole(*member);
}

static void read_scope(Reader *reader, const Scope *scope, const Token *at, const Token *limit)
{
    for (const Token *end; at < limit; at = end) {
        if ((end = is(at, ";") ? at + 1 : read_block(reader, scope, at)))
            continue;
        if (is(at, "using") && is(at + 1, "namespace"))
            show(reader, scope->name, namespace_named(at));
        Declaration place = {.scope = scope};
        for (const Scope *around = scope; around; around = around->outer)
            place.seen |= around->name->shown;
        if (is(at, "template") && at[1].word->says & SAYS_CLASS)
            note_instantiated(at);
        Head head = head_read(at, limit);
        Declaration *declaration = declaration_of(reader, &head, place);
        if (!is_of_library(at, end = head.end))
            keep_whole(declaration);
        PUSH(reader->found, declaration);
    }
}

Declarations declarations_read(const Tokens *tokens)
{
    Reader reader = {0};
    const Scope *global = scope_within(&reader, NULL, word_spelled(tokens, ""), true);
    read_scope(&reader, global, tokens->first, tokens->end);
    return reader.found;
}
