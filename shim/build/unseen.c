#include "shim/build/builds.h"

#include <elf.h>
#include <ftw.h>

enum { OPEN_DIRECTORIES = 32, LARGEST_FILE = 256 * MIB };

static Strings walked;
static Time changed_since;

static int take_file(const char *path, const struct stat *status, int kind, struct FTW *place)
{
    if (kind == FTW_F && S_ISREG(status->st_mode))
        PUSH(walked, CONCAT(path));
    bool is_idle = place->level > 0 && time_of(status->st_mtim) < changed_since;
    return is_idle || same(path + place->base, ".git") ? FTW_SKIP_SUBTREE : FTW_CONTINUE;
}

/* Leaves out the subdirectories that have had no new entry since that time. */
static Strings walk(const char *directory, Time since)
{
    changed_since = since;
    walked = (Strings){0};
    nftw(directory, take_file, OPEN_DIRECTORIES, FTW_PHYS | FTW_ACTIONRETVAL);
    return walked;
}

Strings files_under(const char *directory)
{
    return walk(directory, 0);
}

Set source_stems(const char *root)
{
    Set stems = {0};
    EACH (file, files_under(root))
        if (matches_any(*file, "*.cu *.cpp *.cc *.cxx"))
            set_add(&stems, stem_of(*file));
    return stems;
}

static bool mentions_cuda_or_torch(const char *object)
{
    File file;
    return !file_read(object, LARGEST_FILE, &file) || memmem(file.text, file.size, "cuda", 4) ||
           memmem(file.text, file.size, "N3c10", 5);
}

Strings unseen_suspects(const Record *record)
{
    Strings files = record_files(record, LISTED_UNSEEN);
    Set stems = files.count ? source_stems(record->root) : (Set){0};
    return FILTER(file, files, set_has(&stems, stem_of(*file)) || mentions_cuda_or_torch(*file));
}

bool is_module_path(const char *root, const char *path)
{
    return after_prefix(path, path_join(root, "build/lib")) && ends_with(path, ".so");
}

/* What the records and the build tools know of the files around them. */
typedef struct {
    Strings files;
    Set listed;  /* paths */
    Set written; /* stamps of listed objects, which a build may have renamed */
    Set by_ninja;
} Survey;

static bool is_object(const char *path)
{
    Elf64_Ehdr header = {0};
    File head = matches_any(path, "*o *.o[._]*") ? file_head(path, sizeof header) : (File){0};
    memcpy(&header, head.text ? head.text : "", head.size);
    return matches_any(path, "*.o *.obj") ||
           (memcmp(header.e_ident, ELFMAG, SELFMAG) == 0 && header.e_type == ET_REL);
}

/* A line holds a command's start and end in milliseconds, a time within it, and its output. */
static void read_ninja_log(const char *log, Set *outputs)
{
    EACH (line, split(file_text(log, LARGEST_FILE), "\n")) {
        Strings fields = split(*line, "\t");
        if (fields.count < 4)
            continue;
        const char *output = path_from(path_parent(log), fields.at[3]);
        Time took =
            (strtoll(fields.at[1], NULL, 10) - strtoll(fields.at[0], NULL, 10)) * (SECOND / 1000);
        if (file_time(output) <= strtoll(fields.at[2], NULL, 10) + took + TICK)
            set_add(outputs, output);
    }
}

static Survey survey_of(const char *top, Time since)
{
    Survey survey = {walk(top, since)};
    EACH (record, FILTER(each, records_load(), path_within((*each)->directory, top))) {
        EACH (stamp, record_stamps(*record, LISTED_OBJECT))
            set_add(&survey.written, *stamp);
        for (Listed kind = 0; kind < LISTED_UNSEEN; kind++)
            EACH (path, record_files(*record, kind))
                set_add(&survey.listed, *path);
    }
    EACH (file, survey.files)
        if (same(path_name(*file), ".ninja_log"))
            read_ninja_log(*file, &survey.by_ninja);
    return survey;
}

/* Nothing tells which decision such a file depends on, so each record may take what is `taken`. */
static void list_new_files(const Record *record, const Survey *survey, Time until, Set *taken)
{
    Time since = strtoll(record->watched_since, NULL, 10);
    EACH (file, survey->files) {
        Time time = file_time(*file);
        bool is_seen = set_has(&survey->listed, *file) && !set_has(taken, *file);
        if (time <= since || time > until || is_seen || !is_object(*file))
            continue;
        set_add(taken, *file);
        if (set_has(&survey->written, file_stamp(*file)) || set_has(&survey->by_ninja, *file))
            record_list(record, LISTED_OBJECT, *file);
        /* Without ninja, setuptools compiles all of a module's objects or none. */
        else if (!after_prefix(*file, path_join(record->root, "build/temp")))
            record_list(record, LISTED_UNSEEN, *file);
    }
}

static void list_modules(const Record *record)
{
    Strings names = record_files(record, LISTED_MODULE);
    EACH (file, names.count ? files_under(path_join(record->root, "build")) : (Strings){0})
        EACH (name, names)
            if (is_module_path(record->root, *file) &&
                after_prefix(path_name(*file), CONCAT(*name, ".")) &&
                file_time(*file) > strtoll(record->watched_since, NULL, 10))
                record_list(record, LISTED_PRODUCT, *file);
}

void unseen_collect(Records records, Time until)
{
    /* The directories of one build are looked through together, once for each decision. */
    Set done = {0}, taken = {0};
    Processes runners = FILTER(process, records.count ? process_all() : (Processes){0},
                               process_is_runner(process) && !process_above(process_id(process)));
    EACH (each, records) {
        Record *record = *each;
        if (!*record->watched_since)
            continue;
        bool is_tree = *record->is_tree && path_within(record->directory, record->root);
        const char *top = is_tree ? record->root : record->directory;
        const Decision *decision = &record->decision;
        Time since = strtoll(record->watched_since, NULL, 10);
        if (set_add(&done, digest(STRINGS(top, record->is_tree, record->door, record->hides_all,
                                          decision->release, decision->torch_id,
                                          format("%lld", since / (SECOND / 1000)))))) {
            Survey survey = survey_of(top, is_tree ? 0 : since);
            list_new_files(record, &survey, until, &taken);
        }
        list_modules(record);
        bool runs_elsewhere =
            process_life(record->owner) == LIFE_RUNNING && !process_above(record->owner);
        runs_elsewhere |=
            FIND(runner, runners, same(process_link(runner, "cwd"), record->root)) != NULL;
        record->watched_since = runs_elsewhere ? format("%lld", until) : "";
        record_store(record);
    }
}
