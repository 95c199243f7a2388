/* The table of keys, the reader of .nvccrc, and the rule of trust. */
#pragma once

#include "shim/arguments/arguments.h"
#include "shim/system/system.h"

/* encoding.c. Undoes what editors and word processors do to plain text. */
/* UTF-16 becomes UTF-8; other text is returned as it is. NULL for what is not text. */
const char *as_utf8(const char *bytes, size_t size);
/* Without a byte order mark, and with ordinary spaces. */
const char *plain_spaces(const char *text);
/* The same, and with straight quotes. */
const char *plain_punctuation(const char *text);
/* The line at the cursor, which moves past its LF, CRLF or CR. NULL at the end. */
const char *take_line(const char **cursor);

/*
 * keys.c. The table of settings. The file reader, the variables, the trust rule and the help
 * follow it.
 */
typedef enum {
    KEY_CUDA,
    KEY_MATCH,
    KEY_SEARCH,
    KEY_ARCH,
    KEY_MIN_ARCH,
    KEY_GENCODE,
    KEY_GPUS,
    KEY_HALF_MACROS,
    KEY_HOST_COMPILER,
    KEY_ADD,
    KEY_REMOVE,
    KEY_CXX_ADD,
    KEY_CXX_REMOVE,
    KEY_CURES,
    KEY_SPEED,
    KEY_HEADERS,
    KEY_MEMORY,
    KEY_THREADS,
    KEY_LAUNCHER,
    KEY_FETCH,
    KEY_VERBOSE,
    KEY_LOG,
    KEY_DISABLE,
    KEY_COUNT
} KeyId;

/* What a value that is not one of the key's keywords can be. */
typedef enum {
    VALUE_NONE,
    VALUE_TOOLKIT,
    VALUE_FOLDERS,
    VALUE_ARCHS,
    VALUE_ARCH,
    VALUE_PROGRAM,
    VALUE_FLAGS,
    VALUE_GLOBS,
    VALUE_COUNT,
    VALUE_SIZE,
    VALUE_OUTPUT_FILE
} ValueKind;

typedef struct {
    const char *name;
    const char *keywords; /* with spaces between them; the first is the default */
    ValueKind kind;
    const char *summary;
    bool changes_code; /* so that outputs are rebuilt when its value changes */
    bool selects;      /* read before a toolkit is chosen, so it cannot stand under [cuda N] */
    const char *trusted_keyword; /* one that a file may use only after `nvcc-shim trust` */
    Driver driver;               /* whose flags it takes */
} Key;

extern const Key keys[KEY_COUNT];

/* NULL for an unknown name. Letter case and - for _ do not matter. */
const Key *key_named(const char *name);
const char *key_suggestion(const char *name);
const char *key_variable(const Key *key);
/* NULL for a key with no keywords. */
const char *key_default(const Key *key);
bool key_has_keyword(const Key *key, const char *word);
bool key_repeats(const Key *key);
/* What it takes, for a message or the help. */
const char *key_values(const Key *key);

/* setting.c. One `key = value`, checked and in its plain form, with where it was said. */
typedef struct {
    const char *path;
    File content;
    bool guarded; /* a project's .nvccrc that has not been trusted */
} SettingsFile;

typedef struct {
    const Key *key;
    const char *value;        /* keywords in lower case, paths absolute */
    Strings words;            /* for add, remove and search */
    Flags flags;              /* for add and remove */
    const SettingsFile *file; /* NULL for a variable */
    int line;
    Version section; /* from [cuda N] */
} Setting;

typedef VECTOR(Setting) SettingList;

/* Its value for a message, with no secret. */
const char *setting_text(const Setting *setting);
/* "/project/.nvccrc:3" or "NVCC_SHIM_CUDA". */
const char *setting_origin(const Setting *setting);

/* flags.c. The values of `add` and `remove`, and of their kin for the C++ compiler. */
/* Fills in `flags`, `words` and `value`. Returns why the text is no list of flags, or NULL. */
const char *setting_read_flags(Setting *setting, const char *typed);

/* harmless.c. Which flags a .nvccrc may add without `nvcc-shim trust`. */
/* Why a flag of this setting could run a program, write a file or bring in code; else NULL. */
const char *objection_to_flags(const Setting *setting);

/* location.c. Whether a toolkit or program that a .nvccrc names could have come with that file. */
/* Why the paths of this setting need trust, or NULL. `search` is where the user has it look. */
const char *objection_to_location(const Setting *setting, Strings search);
/* Whether a header or directory, and all below it, cannot have come with the file. */
bool is_out_of_reach(const SettingsFile *file, const char *path);
/* Whether the file is this user's or root's, and closed to everyone else. */
bool is_own_file(const struct stat *status);
/* With its links resolved, if it exists. */
const char *path_resolved(const char *path);

/* paths.c. The paths in settings. A file's start from its directory, since builds run in many. */
bool looks_like_path(const char *value);
/* Absolute, with ~ expanded. */
const char *setting_path(const Setting *setting, const char *typed);
/* An added flag, with each path in its value made fit for a compile in any directory. */
Flag flag_with_paths_settled(const Setting *setting, Flag flag);

/* pin.c. Sets `cuda` in a settings file, and changes nothing else in it. */
/* Makes the file if there is none. A trusted file stays trusted. */
Problem *pin_write(const char *path, const char *value);

/* quotes.c. Tells quotes, straight or curly, from apostrophes, and so finds where a value ends. */
/* Where a comment starts, by one of `markers` after a space; the text's end when it has none. */
size_t comment_start(const char *text, const char *markers);
/* Without the quotes around it, if one pair holds all of it. */
const char *unquoted(const char *text);
/* For words_of_setting: quotes become straight, and apostrophes are kept from acting as quotes. */
const char *with_shell_quotes(const char *text);

/* reader.c. Reads the text of a settings file. */
enum { LARGEST_SETTINGS_FILE = MIB };

/* Appends the file's settings in the order of its lines. */
Problem *settings_file_parse(const SettingsFile *file, SettingList *list);
/* `*file` stays NULL when there is none, or when it is a stranger's in a sticky directory. */
Problem *settings_file_open(const char *path, SettingsFile **file);

/*
 * settings.c. All settings in force: the environment, the .nvccrc files, the user's file and the
 * system's.
 */
/* Names a directory whose .nvccrc counts first, for compiles that must not run in it. */
#define PROJECT_VARIABLE "_NVCC_SHIM_PROJECT"

typedef struct {
    SettingList all; /* weakest first */
    const Setting *chosen[KEY_COUNT];
    SettingList add, remove, cxx_add, cxx_remove;
} Settings;

/*
 * Reads everything, and applies what stands outside [cuda N] sections. `starts` are the directories
 * from which a .nvccrc is looked for upward, strongest first.
 */
Problem *settings_load(Settings *settings, Strings starts);
/* Applies them again, now with the sections that fit this toolkit. */
Problem *settings_apply(Settings *settings, Version toolkit);

const char *settings_value(const Settings *settings, KeyId key);
bool settings_are(const Settings *settings, KeyId key, const char *keyword);
/* None for a keyword. */
Archs settings_archs(const Settings *settings, KeyId key);
/* "gencode = error (/project/.nvccrc:3)", for a reason in a message. */
const char *settings_cite(const Settings *settings, KeyId key);
/* The bytes that a build may take: 0 for `memory = off`, and UINT64_MAX when nothing tells. */
uint64_t settings_memory(const Settings *settings);

/* The .nvccrc in or above `folder`, never the one in the home directory; or NULL. */
const char *nearest_settings_path(const char *folder);

/* trust.c. The trust rule: what a project's .nvccrc may do before its reader has approved it. */
/* NULL when the setting may apply. `search` is the user's own `search`, if there is one. */
Problem *trust_check(const Setting *setting, Strings search);
/* By a record, or by NVCC_SHIM_TRUST. */
bool trust_is_given(const SettingsFile *file);
/* Whether `nvcc-shim trust` recorded exactly this content for this path. */
bool trust_is_recorded(const SettingsFile *file);
Problem *trust_record(const SettingsFile *file);

/* value.c. Checks a value as typed against its key, and brings it into its plain form. */
/* Fills in `value`, `words` and `flags` from the text as typed. */
Problem *setting_read(Setting *setting, const char *typed);
