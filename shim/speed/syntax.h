/* As much of C++ as lean.c needs: where a declaration ends, its name, and who can see that. */
#pragma once

#include "shim/base/base.h"

/* tokens.c. The words of a preprocessed file. */
/* What a keyword says of the declaration that holds it. */
typedef enum {
    SAYS_CLASS = 1 << 0,
    SAYS_ENUM = 1 << 1,
    SAYS_GROUP = 1 << 2, /* its parentheses hold no parameters */
    SAYS_TYPE = 1 << 3,
    SAYS_CONST = 1 << 4,
    SAYS_CONSTEXPR = 1 << 5,
    SAYS_STATIC = 1 << 6,
    SAYS_INLINE = 1 << 7,
    SAYS_EXTERN = 1 << 8,
    SAYS_TYPEDEF = 1 << 9,
    SAYS_FRIEND = 1 << 10,
    SAYS_VIRTUAL = 1 << 11,
    SAYS_EXPLICIT = 1 << 12,
    SAYS_NOTHING = 1 << 13
} Says;

/* A set of namespaces, by their last names. Two that share a bit only make more stay. */
__extension__ typedef unsigned __int128 Namespaces;
#define ALL_NAMESPACES (~(Namespaces)0)

/* One for each spelling. All literals share one, and the empty one is the global namespace. */
typedef struct Word {
    const char *text;
    Says says;
    bool is_name;
    struct Word *next;

    /* How the file declares it. */
    bool names_class, names_other, is_inline, is_instantiated;
    Namespaces class_in, other_in;
    bool converts;    /* a value of another type can turn into this class unasked */
    Namespaces own;   /* its bit, if it names a namespace */
    Namespaces shown; /* whose members can follow it and :: */

    /* How the text that stays uses it. */
    Namespaces sought_in;
    bool is_member, is_scope, is_called, has_arguments;
    bool is_in_package;
    bool is_present;                                /* a class of this name stays */
    const struct Token *hidden_from, *hidden_until; /* by the latest local name */
} Word;

typedef VECTOR(Word *) Words;

typedef enum { FROM_PACKAGE, FROM_LIBRARY, FROM_SELDOM_USED } Origin;

typedef struct Token {
    Word *word;
    const char *end;    /* in the text */
    uint32_t to_opener; /* of the brackets around it, in tokens; 0 outside any */
    uint32_t to_closer; /* from an opening bracket */
    Origin origin;
} Token;

typedef VECTOR(const Token *) Names;

/* Empty tokens stand before the first and after the last, so that each has neighbours. */
typedef struct {
    Token *first, *end;
    Word **words;
} Tokens;

/* Globs for the paths of headers. */
typedef struct {
    Strings usual, seldom_used;
} Libraries;

/* False when the brackets do not pair up. */
bool tokens_read(const char *text, Libraries libraries, Tokens *tokens);
Word *word_spelled(const Tokens *tokens, const char *text);
/* As if it were used in every way. */
void word_imply(Word *word);

static inline bool is(const Token *token, const char *text)
{
    return *token->word->text == *text && strcmp(token->word->text, text) == 0;
}

static inline bool is_any(const Token *token, const char *characters)
{
    const char *text = token->word->text;
    return *text && !text[1] && strchr(characters, *text);
}

/* The token after this one, or after the bracket that closes it. */
static inline const Token *past(const Token *token)
{
    return token + token->to_closer + 1;
}

/* head.c. One declaration, read up to its name, and skipped from there on. */
typedef enum { FORM_UNKNOWN, FORM_CLASS, FORM_ENUM, FORM_FUNCTION, FORM_VARIABLE, FORM_USING } Form;

typedef struct {
    Form form;
    Says says;
    const Token *first, *after_templates, *end;
    const Token *name;       /* NULL for an operator, and for what has none */
    const Token *arguments;  /* the < after the name of a specialisation */
    const Token *parameters; /* a function's ( */
    const Token *body;       /* the { of a function, class or enum */
    const Token *definition; /* a function's body, or the : before it */
    Names qualifiers;        /* of the name */
    bool is_template;        /* with at least one parameter */
    bool is_operator, has_value, is_indirect;
} Head;

/* `limit` ends the scope. */
Head head_read(const Token *first, const Token *limit);
/* The > that closes this <, or NULL. */
const Token *angle_closer(const Token *opener);

/* traits.c. What a head tells of the cases in which its declaration matters. */
/* Whether it leaves something in the object although nothing names it. */
bool always_matters(const Head *head, bool in_class, bool in_private_namespace);
/* The classes that it is specialised for, or is a member of. It cannot be used without them. */
Names types_specialised(const Head *head);
/* The classes of a function's parameters: those whose arguments are deduced, or the others. */
Names types_taken(const Head *head, bool deduced);
/* Whether one argument can be enough for this constructor, and of another type than the class. */
bool constructor_converts(const Head *head);
/* Whether a function's body can be replaced by another without changing a type or a constant. */
bool has_plain_body(const Head *head);

/* declarations.c. Splits the text into those that can be left out, each on its own. */
typedef struct Scope {
    Word *name;
    bool is_open;    /* its members are visible without its name */
    bool is_private; /* to this file */
    const struct Scope *outer;
} Scope;

typedef struct Declaration {
    Head head;
    const Scope *scope;
    Namespaces seen;                 /* by a name in it that has no qualifier */
    const struct Declaration *class; /* that it stands in, or NULL */
    VECTOR(struct Declaration *) members;
    Words member_names; /* those of its data and virtual functions too */
    Words classes, deduced, operands;
    bool always_stays, stays_with_class;
    enum { LEFT_OUT, HOLLOW, WHOLE } kept;
} Declaration;

typedef VECTOR(Declaration *) Declarations;

/* Those outside any class, in the order of the text. */
Declarations declarations_read(const Tokens *tokens);
/* The namespace in `using namespace a::b;` or `namespace c = a::b;`, from any token before it. */
Word *namespace_named(const Token *at);

/* uses.c. Notes in each word where a piece of a declaration's text may look for it. */
void uses_note(const Declaration *declaration, const Token *first, const Token *end);
