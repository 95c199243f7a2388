#include "shim/pytorch/pytorch.h"

#include "shim/build/builds.h"

const char *python_at(const char *path)
{
    return find_program(is_folder(path) ? path_join(path, "bin/python") : path);
}

/* "python3.11" when a name holds the version, else a glob for any. */
static const char *library_name(const char *program)
{
    const char *name = path_name(program ? program : "");
    return matches_any(name, "python3.[0-9]*") && only_holds(name, LETTERS DIGITS ".") ? name
                                                                                       : "python3*";
}

/* A line of a .pth file that is no code names another directory of packages. */
static void add_named_in(Strings *folders, const char *site)
{
    EACH (file, path_expand(site, "*.pth"))
        EACH (line, split(file_text(*file, MIB), "\r\n")) {
            bool is_path = **line != '#' && !matches_any(*line, "import[[:space:]]*");
            const char *folder = is_path ? path_real(path_from(site, trim(*line))) : NULL;
            if (folder)
                strings_add_once(folders, folder);
        }
}

static void add_prefix(Strings *folders, const char *prefix, const char *library)
{
    Strings found = path_expand(prefix, CONCAT("local/lib*/", library, "/*-packages"));
    strings_extend(&found, path_expand(prefix, CONCAT("lib*/", library, "/*-packages")));
    strings_extend(&found, path_expand(prefix, "lib/python3/dist-packages"));
    EACH (folder, found) {
        /* lib64 and conda's lib/python3.1 are often links to the same place. */
        const char *real = path_real(*folder);
        if (real && !strings_have(*folders, real)) {
            PUSH(*folders, real);
            add_named_in(folders, real);
        }
    }
}

/* `real` is the interpreter behind `program`, which in a venv lies elsewhere. */
static Strings package_folders(const char *program, const char *real, const char *python_path)
{
    Strings folders = {0}, entries = split(python_path, ":");
    EACH (entry, entries)
        if (**entry == '/')
            PUSH(folders, *entry);
    const char *library = library_name(real), *prefix = path_prefix(program);
    const char *venv = file_text(path_join(prefix, "pyvenv.cfg"), MIB);
    if (venv) {
        add_prefix(&folders, prefix, library);
        if (!strstr(lower(venv), "include-system-site-packages = true"))
            return folders;
    }
    const char *home = home_folder();
    if (home && !variable("PYTHONNOUSERSITE") && !strchr(library, '*'))
        add_prefix(&folders, path_join(home, ".local"), library);
    if (real)
        add_prefix(&folders, path_prefix(real), library);
    if (!venv)
        add_prefix(&folders, prefix, library);
    return folders;
}

Strings python_package_folders(const char *program)
{
    /* An installer gives its isolated builds a PYTHONPATH of their own. */
    const Process *installer = build_of_call()->installer;
    return package_folders(program, path_real(program),
                           installer ? process_variable(installer, "PYTHONPATH")
                                     : variable("PYTHONPATH"));
}

/* /proc/PID/exe names the base Python; only argv[0] tells the venv. */
const char *python_of_process(const Process *process)
{
    Strings arguments = process_arguments(process);
    const char *folder = process_link(process, "cwd");
    const char *program = arguments.at ? arguments.at[0] : "";
    if (strchr(program, '/'))
        program = path_from(folder ? folder : "/", program);
    else
        program = find_program_in(search_folders(process_variable(process, "PATH")), program);
    return program ? program : process_link(process, "exe");
}

Strings python_process_package_folders(const Process *process)
{
    const char *program = python_of_process(process);
    if (!program)
        return (Strings){0};
    return package_folders(program, process_link(process, "exe"),
                           process_variable(process, "PYTHONPATH"));
}

Strings python_pip_overlay(void)
{
    Strings folders = {0};
    const char **entry =
        FIND(each, path_folders(), matches_any(*each, "*/pip-build-env-*/overlay/*"));
    if (!entry)
        return folders;
    const char *root = slice(*entry, (size_t)(strstr(*entry, "/overlay/") - *entry));
    add_prefix(&folders, path_join(root, "overlay"), "python3*");
    add_prefix(&folders, path_join(root, "normal"), "python3*");
    PUSH(folders, root); /* marks isolation even while nothing is installed */
    return folders;
}

/* pyenv's shims are scripts that choose a Python by these rules. */
static const char *behind_pyenv(const char *program)
{
    const char *root = path_prefix(program), *version = variable("PYENV_VERSION");
    for (const char *folder = working_folder(); !version && folder && !same(folder, "/");
         folder = path_parent(folder))
        version = file_text(path_join(folder, ".python-version"), KIB);
    Strings names = split(version ? version : file_text(path_join(root, "version"), KIB), ": \r\n");
    if (!names.at || !only_holds(names.at[0], LETTERS DIGITS "._-") || *names.at[0] == '.')
        return "/usr/bin/python3";
    /* A prefix such as 3.11 stands for the newest release that it starts. */
    const char *python = CONCAT(root, "/versions/", names.at[0], "/bin/python");
    Strings releases = path_expand(root, CONCAT("versions/", names.at[0], ".*[0-9]/bin/python"));
    return path_exists(python) || !releases.at ? python : releases.at[releases.count - 1];
}

const char *python_behind(const char *program)
{
    bool is_python = matches_any(path_name(program), "python* pypy*");
    if (same(path_name(path_parent(program)), "shims") &&
        is_folder(path_join(path_prefix(program), "versions")) &&
        (is_python || after_prefix(path_name(program), "pip")))
        return behind_pyenv(program);
    if (is_python)
        return program;
    const char *head = file_head(program, KIB).text;
    if (!head || !after_prefix(head, "#!"))
        return NULL;
    /* With a long path or spaces in it, pip writes a shell line that names the Python next. */
    const char *exec = after_marker(head, "\n'''exec' ");
    const char *line = exec ? exec : head + 2;
    EACH (word, split(before_any(line, "\n"), strchr("\"'", *line) ? "\"'" : " \t"))
        if (matches_any(path_name(*word), "python* pypy*"))
            return find_program(*word);
    return NULL;
}
