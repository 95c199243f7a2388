/*
 * The programs of a schedule that are not the real thing. It is one static program, so that it
 * starts fast, and its name says which it is: nvcc, gcc, g++, c++, step, python or cmake.
 */
#include <elf.h>
#include <fcntl.h>
#include <glob.h>
#include <libgen.h>
#include <stdarg.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

/* The socket on which the schedule lets a build take its next step. */
enum { SCHEDULE = 7, MOST_WORDS = 64 };

typedef struct {
    const char *at[MOST_WORDS];
    int count;
} Words;

static _Noreturn void fail(const char *what, const char *which)
{
    fprintf(stderr, "error: %s %s\n", what, which);
    exit(1);
}

static __attribute__((format(printf, 1, 2))) char *format(const char *pattern, ...)
{
    char *text;
    va_list values;
    va_start(values, pattern);
    int size = vasprintf(&text, pattern, values);
    va_end(values);
    if (size < 0)
        fail("no memory for", pattern);
    return text;
}

static void push(Words *words, const char *word)
{
    if (words->count == MOST_WORDS - 1)
        fail("too many words at", word);
    words->at[words->count++] = word;
}

static bool same(const char *one, const char *other)
{
    return strcmp(one, other) == 0;
}

static const char *after(const char *text, const char *prefix)
{
    return strncmp(text, prefix, strlen(prefix)) == 0 ? text + strlen(prefix) : NULL;
}

static const char *variable(const char *name, const char *otherwise)
{
    const char *value = getenv(name);
    return value ? value : otherwise;
}

static char *above(const char *path, int levels)
{
    char *directory = format("%s", path);
    while (levels--)
        directory = dirname(directory);
    return directory;
}

/* The text is followed by a NUL, so a list of NUL-terminated entries ends with an empty one. */
static char *read_open(int file)
{
    enum { LARGEST = 1 << 16 };
    char *text = mmap(NULL, LARGEST, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    for (ssize_t size = 0, got = 1; got > 0; size += got)
        got = read(file, text + size, (size_t)(LARGEST - 2 - size));
    close(file);
    return text;
}

static char *read_file(const char *path)
{
    int file = open(path, O_RDONLY);
    if (file < 0)
        fail("cannot read", path);
    return read_open(file);
}

static void write_after(const void *head, size_t size, const char *path, const char *text)
{
    int file = open(path, O_WRONLY | O_CREAT | O_TRUNC, 0644);
    if (file < 0 || write(file, head, size) < 0 || write(file, text, strlen(text)) < 0)
        fail("cannot write", path);
    close(file);
}

static void write_file(const char *path, const char *text)
{
    write_after("", 0, path, text);
}

static bool exists(const char *path)
{
    return access(path, F_OK) == 0;
}

static const char *first_in(const Words *directories, const char *name)
{
    for (int i = 0; i < directories->count; i++) {
        const char *path = format("%s/%s", directories->at[i], name);
        if (exists(path))
            return path;
    }
    return NULL;
}

static const char *on_path(const char *name)
{
    Words directories = {0};
    for (char *rest = format("%s", variable("PATH", "")); rest;)
        push(&directories, strsep(&rest, ":"));
    const char *program = first_in(&directories, name);
    if (!program)
        fail("PATH has no", name);
    return program;
}

/* Every header and library has a number as the last word of its first line. */
static long number_in(const char *path)
{
    char *text = read_file(path);
    text[strcspn(text, "\n")] = 0;
    return strtol(strrchr(text, ' '), NULL, 10);
}

/* Runs a program to its end, and ends this one if it fails. Its output is returned if wanted. */
static char *run(const char *directory, bool wants_output, const char *const *words)
{
    int output = wants_output ? memfd_create("output", MFD_CLOEXEC) : STDOUT_FILENO, status;
    pid_t child = fork();
    if (child == 0) {
        if (chdir(directory) == 0 && dup2(output, STDOUT_FILENO) >= 0)
            execvp(words[0], (char **)words);
        fail("cannot start", words[0]);
    }
    if (waitpid(child, &status, 0) < 0 || status != 0)
        fail("failed:", words[0]);
    return wants_output && lseek(output, 0, SEEK_SET) == 0 ? read_open(output) : NULL;
}
#define RUN(directory, ...) run(directory, false, (const char *[]){__VA_ARGS__, NULL})
#define ASK(...) run(".", true, (const char *[]){__VA_ARGS__, NULL})

static void await_turn(const char *message)
{
    char answer = 0;
    if (write(SCHEDULE, message, strlen(message)) < 0 || read(SCHEDULE, &answer, 1) != 1 ||
        answer != 'y')
        fail("interrupted at", message);
}

/* `step OUTPUT COMMAND...` becomes the command, and so leaves no process above it. */
static int step(char **words)
{
    await_turn(format("step %s %s %s\n", words[1], words[2], words[3]));
    execvp(words[2], words + 2);
    fail("cannot start", words[2]);
}

typedef struct {
    Words includes, libraries, objects;
    const char *source, *output, *depfile, *settings, *archs;
    bool preprocesses;
} Command;

static Command read_command(char **word)
{
    Command command = {.settings = "", .archs = ""};
    while (*++word) {
        const char *value, *suffix = strrchr(*word, '.');
        if (same(*word, "-o"))
            command.output = *++word;
        else if (same(*word, "-MF") || same(*word, "--dependency-output"))
            command.depfile = *++word;
        else if (same(*word, "-ccbin"))
            word++;
        else if ((value = after(*word, "-I")))
            push(&command.includes, value);
        else if ((value = after(*word, "-L")))
            push(&command.libraries, value);
        else if ((value = after(*word, "-Dsetting_")))
            command.settings = format("%s %s", command.settings, value);
        else if ((value = strstr(*word, "code=sm_")))
            command.archs = format("%s%s", *command.archs ? command.archs : " arch=", value + 8);
        else if (**word == '-')
            command.preprocesses |= same(*word, "-E");
        else if (suffix && (same(suffix, ".cu") || same(suffix, ".cpp") || same(suffix, ".c")))
            command.source = *word;
        else if (suffix)
            push(&command.objects, *word);
    }
    return command;
}

/* After its ELF header, an object is one line: its source, and all that its code depends on. */
static const char *compile(const Command *command, const char *own)
{
    static const char *const headers[][2] = {
        {"runtime", "cuda_runtime_api.h"}, {"types", "driver_types.h"}, {"torch", "torch.h"}};
    const char *found = "", *paths = "", *markers = format("# 1 \"%s\"\n", command->source);
    const char *source = read_file(command->source);
    for (size_t i = 0; i < sizeof headers / sizeof *headers; i++) {
        if (!strstr(source, headers[i][1]))
            continue;
        const char *path = first_in(&command->includes, headers[i][1]);
        if (!path)
            fail("no such header:", headers[i][1]);
        found = format("%s %s=%ld", found, headers[i][0], number_in(path));
        paths = format("%s %s", paths, path);
        markers = format("%s# 1 \"%s\" 1\n", markers, path);
    }
    if (command->depfile)
        write_file(command->depfile, format("%s: %s%s\n", command->output, command->source, paths));
    if (command->preprocesses)
        return format("%s%s%s\n", markers, found, command->settings);
    return format("%s%s%s%s%s\n", basename(format("%s", command->source)), own, found,
                  command->archs, command->settings);
}

/* A binary is its objects' lines, and one for the runtime library. */
static const char *link_objects(const Command *command, const char *own)
{
    const char *runtime = first_in(&command->libraries, "libcudart.so");
    if (!runtime)
        fail("cannot find", "-lcudart");
    const char *text = format("link%s library=%ld\n", own, number_in(runtime));
    for (int i = 0; i < command->objects.count; i++)
        text = format("%s%s", text, read_file(command->objects.at[i]) + sizeof(Elf64_Ehdr));
    return text;
}

/* Anything may happen between a compiler's reading and its writing. */
static int translate(const Command *command, const char *own)
{
    const char *text = command->source ? compile(command, own) : link_objects(command, own);
    if (command->preprocesses && !command->output)
        return fputs(text, stdout) < 0;
    if (!command->output)
        fail("this compiler needs", "-o");
    if (!command->preprocesses)
        await_turn(format("write %s\n", command->output));
    Elf64_Ehdr header = {.e_ident = ELFMAG, .e_type = ET_REL};
    bool is_object = command->source && !command->preprocesses;
    write_after(&header, is_object ? sizeof header : 0, command->output, text);
    return 0;
}

static int nvcc(char **words)
{
    const char *self = realpath("/proc/self/exe", NULL), *first = words[1] ? words[1] : "";
    const char *facts = format("%s/nvvm", above(self ? self : "", 2));
    if (same(first, "--version") || same(first, "--help") || after(first, "--list-gpu-"))
        return fputs(read_file(
                         format("%s/%s", facts, same(first, "--version") ? "version" : "targets")),
                     stdout) < 0;
    if (same(first, "nvcc-shim-trial.cu"))
        return 0;
    Command command = read_command(words);
    push(&command.includes, format("%s/include", above(words[0], 2)));
    push(&command.libraries, format("%s/lib64", above(words[0], 2)));
    push(&command.libraries, format("%s/lib", above(words[0], 2)));
    return translate(&command, format(" nvcc=%ld", number_in(format("%s/release", facts))));
}

static int gcc(char **words)
{
    if (!words[1] || same(words[1], "-x") || after(words[1], "-print") || after(words[1], "--v"))
        return puts("#define __GNUC__ 11") < 0;
    Command command = read_command(words);
    return translate(&command, "");
}

/* The import hook asks at the import, and again with the directory just before ninja runs. */
static void ask_hook(const char *torch, const char *occasion, bool applies)
{
    if (!getenv("IMPORT_HOOK"))
        return;
    setenv("_NVCC_SHIM_HOOK", occasion, 1);
    char *entry = ASK(variable("IMPORT_HOOK", ""), "hook", torch);
    unsetenv("_NVCC_SHIM_HOOK");
    for (; applies && *entry; entry += strlen(entry) + 1)
        putenv(entry); /* which removes a name that has no value */
}

static long release_of(const char *nvcc_program, const char **text)
{
    char *release = strstr(ASK(nvcc_program, "--version"), "release ");
    if (!release)
        fail("no release from", nvcc_program);
    *text = strtok(release + strlen("release "), ",");
    return strtol(*text, NULL, 10);
}

static bool is_newer(const char *path, const char *other)
{
    struct stat one, two;
    return stat(other, &two) != 0 ||
           (stat(path, &one) == 0 &&
            (one.st_mtim.tv_sec != two.st_mtim.tv_sec ? one.st_mtim.tv_sec > two.st_mtim.tv_sec
                                                      : one.st_mtim.tv_nsec > two.st_mtim.tv_nsec));
}

static void push_matches(Words *words, const char *pattern)
{
    glob_t found = {0};
    glob(pattern, 0, NULL, &found);
    for (size_t i = 0; i < found.gl_pathc; i++)
        push(words, found.gl_pathv[i]);
}

/*
 * `python setup.py DIRECTORY` or `python notebook.py DIRECTORY` does what torch.utils.cpp_extension
 * does. The script holds the rules for ninja, which runs in DIRECTORY.
 */
static int python(char **words)
{
    if (!words[1] || !words[2] || *words[1] == '-')
        fail("this Python runs only", "a build script");
    const char *torch = variable("TORCH", ""), *directory = words[2], *release;
    /* The shim tells an imported PyTorch by this library. */
    int library = open(format("%s/lib/libtorch_python.so", torch), O_RDONLY | O_CLOEXEC);
    if (library < 0 || mmap(NULL, 1, PROT_READ, MAP_PRIVATE, library, 0) == MAP_FAILED)
        fail("cannot import", torch);
    bool is_setup = same(words[1], "setup.py");
    ask_hook(torch, "import", true);
    if (!is_setup)
        ask_hook(torch, directory, true);
    const char *root = variable("CUDA_HOME", above(on_path("nvcc"), 2));
    const char *cxx = variable("CXX", "c++"), *compiler = format("%s/bin/nvcc", root);
    const char *module = "build/lib.linux/ext.cpython.so";
    if (is_setup) {
        if (release_of(compiler, &release) != number_in(format("%s/include/major.h", torch)))
            fail("PyTorch was not compiled with CUDA", release);
        Words sources = {0};
        bool is_old = false;
        push_matches(&sources, "[a-c].c*");
        for (int i = 0; i < sources.count; i++)
            is_old |= is_newer(sources.at[i], module);
        if (!is_old)
            return 0;
        ask_hook(torch, directory, false);
    }
    write_file(format("%s/build.ninja", directory),
               format("cxx = %s\nnvcc = %s\nroot = %s\ntorch = %s\n%s", cxx, compiler, root, torch,
                      read_file(words[1])));
    RUN(directory, "ninja", "-j", variable("JOBS", "1"));
    if (is_setup) {
        Words link = {{"step", module, cxx, "-shared", format("-L%s/lib64", root), "-o", module},
                      7};
        push_matches(&link, format("%s/*.o", directory));
        run(".", false, link.at);
    }
    return 0;
}

/* CMake keeps the compilers that it first found, and the release that nvcc then was. */
static int cmake(char **words)
{
    const char *directory = words[1] && words[2] ? words[2] : "build", *release;
    const char *cache = format("%s/CMakeCache.txt", directory);
    if (words[1] && same(words[1], "--build")) {
        RUN(directory, "make", "-f", "../CMakeLists.txt", "-j", variable("JOBS", "1"),
            words[3] ? words[4] : "binary");
        return 0;
    }
    if (exists(cache))
        return 0;
    const char *compiler = variable("CUDACXX", on_path("nvcc"));
    release_of(compiler, &release);
    mkdir(format("%s/CMakeFiles", directory), 0755);
    mkdir(format("%s/CMakeFiles/3.25", directory), 0755);
    mkdir(format("%s/CMakeFiles/x.dir", directory), 0755);
    write_file(format("%s/CMakeFiles/3.25/CMakeCUDACompiler.cmake", directory),
               format("set(CMAKE_CUDA_COMPILER_VERSION \"%s.0\")\n", release));
    write_file(format("%s/CMakeFiles/found.make", directory),
               format("NVCC = %s\nCXX = %s\nROOT = %s\n", compiler, variable("CXX", "c++"),
                      above(compiler, 2)));
    write_file(cache, format("\nCMAKE_CUDA_COMPILER:FILEPATH=%s\n", compiler));
    return 0;
}

int main(int count, char **words)
{
    const char *name = count ? basename(format("%s", words[0])) : "";
    return same(name, "nvcc")     ? nvcc(words)
           : same(name, "step")   ? step(words)
           : same(name, "python") ? python(words)
           : same(name, "cmake")  ? cmake(words)
                                  : gcc(words);
}
