#include "shim/speed/speed.h"

/* With these, an object depends on its preprocessed source alone, and is the only output. */
#define PLAIN_HOST_FLAGS                                                                           \
    "-[DUIOWfmLlB]* -isystem* -iquote* -idirafter* -include* -imacros* --sysroot* --param* "       \
    "-std=* --std=* -g -g[012] -ggdb -ggdb[012] -gdwarf* -gz* -pthread -pipe -pedantic* -w -c "    \
    "-o* "                                                                                         \
    "-M[FTQ]* -M[DP] -MMD"
#define OTHER_HOST_FLAGS                                                                           \
    "-Wa,* -Wp,-[!DU]* -include-pch* -flto* -f*profile* -f*coverage* -fplugin* -fdump* "           \
    "-fstack-usage -fcallgraph* -fsave* -fopt-info* -fsyntax-only -fmodule* -fdeps* -ftime* "      \
    "-fmem* -fdirectives-only -f*charset* -fpch* -fpreprocessed -fsanitize*list* -fbranch-prob* "  \
    "-fkeep* -fcompare* -fdiagnostics-format* -mllvm*"
/* The same for nvcc's own, beside those that name no program and no output. */
#define PLAIN_NVCC_OPTIONS                                                                         \
    "compile device-c output-file define-macro include-path system-include pre-include x "         \
    "compiler-bindir compiler-options ptxas-options cudafe-options fatbin-options cicc-options "   \
    "library "                                                                                     \
    "library-path dependency-output dependency-target-name generate-*dependencies-with-compile "   \
    "forward-unknown-* allow-unsupported-compiler"
#define DEPENDENCY_STEP "-- Filter Dependencies -- > "

static const char *for_shell(Strings words)
{
    Strings quoted = {0};
    EACH (word, words)
        PUSH(quoted, shell_word(*word));
    return join(quoted, " ");
}

static bool is_plain(Flag flag)
{
    return flag.option->kind == OPTION_INPUT ||
           (matches_any(flag.word, PLAIN_HOST_FLAGS) && !matches_any(flag.word, OTHER_HOST_FLAGS));
}

static const char *plan_cxx(const Command *command, Child compiler, Plan *plan)
{
    const char *text = path_join(plan->scratch, "source.ii");
    Strings first = STRINGS(compiler.program), second = STRINGS(compiler.program);
    bool lists = false, has_file = false, has_target = false;
    EACH (flag, flags_read_for(DRIVER_CXX, command_words(command))) {
        OptionKind kind = flag->option->kind;
        if (!is_plain(*flag))
            return CONCAT("of ", flag_text(*flag));
        lists |= matches_any(flag->word, "-MD -MMD");
        has_file |= matches_any(flag->word, "-MF*");
        has_target |= matches_any(flag->word, "-M[TQ]*");
        if (kind != OPTION_COMPILE && kind != OPTION_OUTPUT)
            flag_append_words(*flag, &first);
        if (kind != OPTION_INPUT && !matches_any(flag->word, "-[DUIM]* -i* -Wp,*"))
            flag_append_words(*flag, &second);
    }
    const char *suffix = strrchr(path_name(plan->object), '.');
    if (lists && !has_file)
        strings_extend(&first, STRINGS("-MF", CONCAT(suffix ? slice(plan->object,
                                                                    (size_t)(suffix - plan->object))
                                                            : plan->object,
                                                     ".d")));
    if (lists && !has_target)
        strings_extend(&first, STRINGS("-MQ", plan->object));
    strings_extend(&first, STRINGS("-E", "-o", text));
    PUSH(second, text);
    PUSH(plan->steps, {STEP_PREPROCESS, compiler.program, for_shell(first), text});
    PUSH(plan->steps, {STEP_FINISH, compiler.program, for_shell(second)});
    return NULL;
}

/* Returns what is not plain about it, or NULL. */
static const char *add_step(Plan *plan, const char *line)
{
    Strings words = {0};
    if (!words_of_setting(line, &words) || !words.count)
        return "a step that cannot be read";
    const char *name = path_name(words.at[0]);
    if (same(name, "rm"))
        return NULL;
    Step step = {STEP_FINISH, words.at[0], line};
    for (size_t i = 1; i < words.count; i++)
        step.output = same(words.at[i - 1], "-o") ? words.at[i] : step.output;
    if (matches_any(name, "cudafe++ cicc ptxas")) {
        step.kind = same(name, "ptxas") ? STEP_ASSEMBLE : STEP_FRONT_END;
    } else if (!same(name, "fatbinary")) {
        step.kind = strings_have(words, "-E") ? STEP_PREPROCESS : STEP_FINISH;
        EACH (flag, flags_read_for(DRIVER_CXX, strings_from(words.at + 1)))
            if (!matches_any(flag->word, "-E -x") &&
                (!is_plain(*flag) || matches_any(flag->word, "-M*")))
                return flag_text(*flag);
    }
    if (step.output && !path_within(step.output, plan->scratch) && !same(step.output, plan->object))
        return step.output;
    PUSH(plan->steps, step);
    return NULL;
}

/* nvcc lists the headers by reading the preprocessors' output. They can do that themselves. */
static void list_headers(const Command *command, Plan *plan)
{
    Strings flags = STRINGS("-MD", "-MQ", plan->object);
    EACH_ARGUMENT (argument, command) {
        const char *name = argument->flag.option->long_name;
        if (same(name, "generate-nonsystem-dependencies-with-compile"))
            flags.at[0] = "-MMD";
        if (same(name, "dependency-target-name"))
            flags = STRINGS(flags.at[0], "-MT", argument->flag.value);
    }
    EACH (step, plan->steps)
        if (step->kind == STEP_PREPROCESS)
            step->line = CONCAT(step->line, " ", for_shell(flags), " -MF ",
                                shell_word(CONCAT(step->output, ".d")));
}

static const char *plan_nvcc(const Command *command, Child nvcc, Plan *plan)
{
    EACH_ARGUMENT (argument, command) {
        const Option *option = argument->flag.option;
        if (option->long_name &&
            (matches_any(option->long_name, "dlink-time-opt lto keep-*") ||
             !(option->harmless || matches_any(option->long_name, PLAIN_NVCC_OPTIONS))))
            return CONCAT("of ", flag_text(argument->flag));
    }
    PUSH(nvcc.words, "--dryrun");
    strings_extend(&nvcc.changes, plan->changes);
    Outcome told = child_ask(nvcc);
    const char *own_names = after_marker(told.text, "/tmpxft_");
    if (!told.succeeded || !own_names)
        return "nvcc does not tell its steps";
    /* nvcc's process number would make every object's input new. */
    const char *text =
        replace_all(told.text, CONCAT("tmpxft_", before_any(own_names, "_")), "tmpxft_0");
    EACH (row, split(text, "\n")) {
        const char *line = after_prefix(*row, "#$ "), *unusual = NULL;
        if (!line && !after_prefix(*row, "nvcc warning"))
            unusual = *row;
        else if (!line)
            plan->warnings = CONCAT(plan->warnings, *row, "\n");
        else if (line[strspn(line, LETTERS DIGITS "_")] == '=')
            PUSH(plan->changes, line);
        else if (after_prefix(line, DEPENDENCY_STEP))
            plan->dependencies = after_prefix(line, DEPENDENCY_STEP);
        else
            unusual = add_step(plan, line);
        if (unusual)
            return CONCAT("of ", unusual);
    }
    if (plan->dependencies)
        list_headers(command, plan);
    return plan->steps.count && same(plan->steps.at[plan->steps.count - 1].output, plan->object)
               ? NULL
               : "nvcc's last step does not write the object";
}

const char *plan_make(const Command *command, Child compiler, const char *scratch, Plan *plan)
{
    Strings inputs = command_values(command, OPTION_INPUT);
    Strings outputs = command_values(command, OPTION_OUTPUT);
    if (inputs.count != 1 || outputs.count != 1)
        return "it is not of one source and one named object";
    *plan =
        (Plan){.scratch = scratch, .source = inputs.at[0], .object = outputs.at[0], .warnings = ""};
    strings_extend(&plan->changes, compiler.changes);
    PUSH(plan->changes, CONCAT("TMPDIR=", scratch));
    return command->driver == DRIVER_NVCC ? plan_nvcc(command, compiler, plan)
                                          : plan_cxx(command, compiler, plan);
}
