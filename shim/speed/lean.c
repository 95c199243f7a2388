#include "shim/speed/speed.h"

#include "shim/speed/syntax.h"

/* Not C's library or CUDA's: compilers look up their declarations for the code that they write. */
#define LIBRARIES                                                                                  \
    "*/include/ATen/* */include/c10/* */include/caffe2/* */include/torch/* */include/pybind11/* "  \
    "*/include/fmt/* */include/python3* */include/c++/* */include/*/c++/* */lib/gcc/*"
/* PyTorch's interpreter, dispatcher and graph of gradients. Everything names them, little runs. */
#define SELDOM_USED                                                                                \
    "*/ATen/core/ivalue*.h */ATen/core/jit_type*.h */ATen/core/*_type.h */ATen/core/function*.h "  \
    "*/ATen/core/Dict*.h */ATen/core/List*.h */ATen/core/IListRef*.h */ATen/core/dispatch/* "      \
    "*/ATen/core/boxing/* */ATen/core/op_registration/* */ATen/record_function.h "                 \
    "*/include/torch/library.h */include/torch/custom_class*.h */torch/csrc/jit/* "                \
    "*/torch/csrc/dynamo/* */torch/csrc/autograd/*function*.h */torch/csrc/autograd/cpp_hook.h "   \
    "*/torch/csrc/autograd/node.h"

/* The language looks for these without their names being written. */
#define IMPLIED_NAMES                                                                              \
    "begin end get tuple_size tuple_element type value initializer_list type_info "                \
    "strong_ordering weak_ordering partial_ordering equal equivalent less greater unordered "      \
    "coroutine_traits coroutine_handle promise_type from_address await_ready await_suspend "       \
    "await_resume await_transform initial_suspend final_suspend get_return_object return_void "    \
    "return_value yield_value unhandled_exception get_return_object_on_allocation_failure"
/* These belong to the statement after them. Any other pragma holds until it is undone. */
#define ATTACHED_PRAGMAS                                                                           \
    "unroll* nounroll* omp* nv_exec_check_disable* hd_warning_disable* GCC?unroll* GCC?ivdep* "    \
    "clang?loop*"
/* The body of a function that stays only to be weighed. It stops a compile that emits it. */
#define HOLLOW_BODY "{ ::" LEFT_OUT_MARK "(); }"
#define HOLLOW_CALLEE                                                                              \
    "void " LEFT_OUT_MARK "() __attribute__((__noreturn__, __nothrow__, __error__(\"\")));"

/* Each adds to what the one before has kept. */
typedef enum {
    ROUND_USUAL,
    ROUND_SELDOM_USED, /* only for a source that itself names one of their classes */
    /*
     * What is named only in declarations, and operators that a conversion to an unnamed class could
     * reach. These stay so that every choice comes out as before, but without their code.
     */
    ROUND_HOLLOW
} Round;

static void keep(Declaration *declaration, bool may_be_hollow)
{
    const Head *head = &declaration->head;
    bool is_hollow = may_be_hollow && head->form == FORM_FUNCTION && has_plain_body(head);
    declaration->kept = is_hollow ? HOLLOW : WHOLE;
    for (const Scope *scope = declaration->scope; scope; scope = scope->outer)
        scope->name->is_scope = true;
    if (head->name && (head->form == FORM_CLASS || head->form == FORM_ENUM))
        head->name->word->is_present = head->name->word->is_member = true;
    const Token *at = head->first;
    EACH (member, declaration->members) {
        uses_note(declaration, at, (*member)->head.first);
        at = (*member)->head.end;
    }
    uses_note(declaration, at, is_hollow ? head->body : head->end);
}

static bool is_sought(const Declaration *declaration, const Word *name)
{
    const Head *head = &declaration->head;
    bool is_function =
        head->form == FORM_FUNCTION || (head->form == FORM_USING && !head->has_value);
    if (head->says & SAYS_FRIEND && head->form == FORM_CLASS)
        return name->is_present;
    if (head->qualifiers.count || head->says & SAYS_FRIEND)
        return name->is_member || name->sought_in;
    if (declaration->class)
        return name->is_member;
    /* A call also looks in the namespaces of its arguments. */
    return name->sought_in & declaration->scope->name->own || (is_function && name->is_called);
}

static bool can_match(const Declaration *declaration, bool by_conversion)
{
    const Token *name = declaration->head.name;
    return !FIND(class, declaration->classes, !(*class)->is_present) &&
           !FIND(class, declaration->operands,
                 !(*class)->is_present && !(by_conversion && (*class)->converts)) &&
           ((name && name->word->has_arguments) ||
            !FIND(class, declaration->deduced, !(*class)->is_present));
}

static bool is_needed(const Declaration *declaration, Round round)
{
    const Head *head = &declaration->head;
    const Token *class = declaration->class ? declaration->class->head.name : NULL;
    if (declaration->always_stays || declaration->stays_with_class ||
        (class && class->word->is_instantiated))
        return true;
    for (const Scope *scope = declaration->scope; scope->outer; scope = scope->outer)
        if (!scope->is_open && !scope->name->is_scope)
            return false;
    bool is_named = !head->name || is_sought(declaration, head->name->word);
    if (head->form == FORM_ENUM && head->body && !(head->says & SAYS_CLASS))
        for (const Token *at = head->body; at < head->end; at++)
            is_named |= is_any(at - 1, "{,") && is_sought(declaration, at->word);
    return is_named && can_match(declaration, round == ROUND_HOLLOW);
}

static bool is_seldom_used(const Declaration *declaration)
{
    return declaration->head.first->origin == FROM_SELDOM_USED && !declaration->always_stays;
}

static bool is_wanted_class(const Declaration *declaration)
{
    const Head *head = &declaration->head;
    return head->form == FORM_CLASS && head->body && head->name && !head->arguments &&
           head->name->word->is_in_package && is_needed(declaration, ROUND_USUAL);
}

/* Returns whether any was added. */
static bool keep_needed(Declaration *const *each, size_t count, Round round)
{
    bool has_grown = false;
    for (; count--; each++) {
        if (!(*each)->kept && (round != ROUND_USUAL || (*each)->class || !is_seldom_used(*each)) &&
            is_needed(*each, round)) {
            keep(*each, round == ROUND_HOLLOW);
            has_grown = true;
        }
        if ((*each)->kept)
            has_grown |= keep_needed((*each)->members.at, (*each)->members.count, round);
    }
    return has_grown;
}

typedef struct {
    Text text;
    const char *copied; /* how far the whole text has been dealt with */
} Writer;

/* Lines keep their numbers, for messages and debuggers. */
static void replace(Writer *writer, const Token *first, const Token *end, const char *by)
{
    const char *at = first[-1].end;
    text_add(&writer->text, writer->copied, (size_t)(at - writer->copied));
    text_append(&writer->text, by);
    writer->copied = end[-1].end;
    while ((at = memchr(at, '\n', (size_t)(writer->copied - at)))) {
        const char *line = ++at, *pragma = after_prefix(line, "#pragma ");
        bool stays =
            *line == '#' && !(pragma && matches_any(before_any(pragma, "\n"), ATTACHED_PRAGMAS));
        text_add(&writer->text, line - 1, stays ? strcspn(line, "\n") + 1 : 1);
    }
}

static void write_kept(Writer *writer, Declaration *const *each, size_t count)
{
    for (; count--; each++) {
        const Head *head = &(*each)->head;
        if ((*each)->kept == LEFT_OUT)
            replace(writer, head->first, head->end, " ");
        else if ((*each)->kept == HOLLOW)
            replace(writer, head->body, past(head->body), HOLLOW_BODY);
        else
            write_kept(writer, (*each)->members.at, (*each)->members.count);
    }
}

const char *lean_text(const char *whole, Leanness leanness)
{
    Libraries libraries = {split(LIBRARIES, " "),
                           split(leanness == HEADERS_LEANEST ? SELDOM_USED : "", " ")};
    Tokens tokens;
    /* Only gcc spells this marker so, and its attribute is what guards a hollow function. */
    if (!strstr(whole, "\"<command-line>\"") || !tokens_read(whole, libraries, &tokens) ||
        tokens.first == tokens.end)
        return whole;
    EACH (name, split(IMPLIED_NAMES, " "))
        word_imply(word_spelled(&tokens, *name));
    word_spelled(&tokens, "get")->has_arguments = true;
    Declarations all = declarations_read(&tokens);
    for (Round round = ROUND_USUAL; round <= ROUND_HOLLOW; round++)
        if (round != ROUND_SELDOM_USED ||
            FIND(each, all, is_seldom_used(*each) && is_wanted_class(*each)))
            while (keep_needed(all.at, all.count, round))
                continue;
    /* The first token is at the start of a line, and follows the markers that name the source. */
    const char *start = memrchr(whole, '\n', (size_t)(tokens.first->end - whole));
    Writer writer = {.copied = start ? start + 1 : whole};
    RESERVE(writer.text, strlen(whole));
    text_add(&writer.text, whole, (size_t)(writer.copied - whole));
    text_append(&writer.text, HOLLOW_CALLEE);
    tokens.first[-1].end = writer.copied;
    write_kept(&writer, all.at, all.count);
    text_append(&writer.text, writer.copied);
    return text_string(writer.text);
}
