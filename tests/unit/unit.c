/* Tests of the small parsers and helpers. `unit --list` names them, and `unit NAME` runs one.
 * `unit --resources ROOT` prints the memory and the jobs that the files under ROOT allow.
 * `unit --masked TEXT` and `unit --masked-words WORD...` print them without their secrets. */
#include "config/config.h"
#include "shim/arguments/arguments.h"
#include "shim/base/file.h"
#include "shim/base/path.h"
#include "shim/base/quote.h"
#include "shim/base/secret.h"
#include "shim/base/set.h"
#include "shim/base/state.h"
#include "shim/fetch/fetching.h"
#include "shim/pytorch/pytorch.h"
#include "shim/rewrite/rewrite.h"
#include "shim/system/system.h"
#include "shim/toolkit/toolkits.h"

#include <signal.h>
#include <stdio.h>
#include <unistd.h>

static int failures;

static void expect(const char *got, const char *wanted, int line)
{
    if (same(got, wanted))
        return;
    printf("line %d: got [%s], wanted [%s]\n", line, got ? got : "NULL", wanted ? wanted : "NULL");
    failures++;
}

#define EXPECT(got, wanted) expect(got, wanted, __LINE__)

static const char *shown(Version version)
{
    return version.major ? version_text(version) : NULL;
}

static void cuda_versions(void)
{
    static const char *const rows[][2] = {{"12.6", "12.6"},
                                          {"12", "12"},
                                          {"CU126", "12.6"},
                                          {"cu92", "9.2"},
                                          {"cuda-12.6.3", "12.6"},
                                          {"12.x", "12"},
                                          {"v13.0", "13.0"},
                                          {"126", NULL},
                                          {"12.", NULL},
                                          {"12,6", NULL},
                                          {"cu", NULL},
                                          {"", NULL},
                                          {"99999999999999999999", NULL}};
    for (size_t i = 0; i < LENGTH(rows); i++)
        EXPECT(shown(version_parse_cuda(rows[i][0])), rows[i][1]);
}

static void arch_lists(void)
{
    Archs archs = {0};
    EXPECT(archs_parse("8.6;sm_90a, 12.0+ptx compute_75 100f", &archs), NULL);
    EXPECT(archs_text(archs, " "), "8.6 9.0a 12.0+PTX 7.5+PTX 10.0f");
    EXPECT(archs_parse("8.0 8.66", &archs), "8.66");
    EXPECT(archs_parse("9.0b", &archs), "9.0b");
    EXPECT(archs_text(archs_of_release((Version){11, 0}), " "),
           "3.5 3.7 5.0 5.2 5.3 6.0 6.1 6.2 7.0 7.2 7.5 8.0");
}

static const char *words_by(bool (*reader)(const char *, Dialect, Strings *), Version cuda,
                            const char *text)
{
    Strings words = {0};
    return reader(text, dialect_of(cuda), &words) ? join(words, "|") : NULL;
}

static void three_ways_to_split_words(void)
{
    const char *text = "a=\"b c\" 'd e'\nf\\ g \"\"";
    EXPECT(words_by(words_of_options_file, (Version){13, 0}, text), "a=b c|'d|e'|f g|");
    EXPECT(words_by(words_of_variable, (Version){13, 0}, text), "a=\"b c\"|'d|e'\nf\\|g|\"\"");
    EXPECT(words_by(words_of_options_file, (Version){13, 0}, "\"open"), NULL);
    Strings words = {0};
    EXPECT(words_of_setting(text, &words) ? join(words, "|") : NULL, "a=b c|d e|f g|");
}

static void a_set_keeps_each_item_once_and_in_order(void)
{
    Set set = {0};
    Strings numbers = {0};
    for (unsigned i = 0; i < 1000; i++) {
        PUSH(numbers, format("%u", i));
        set_add(&set, format("%u", i));
        set_add(&set, format("%u", i / 2));
    }
    EXPECT(join(set.items, " "), join(numbers, " "));
    EXPECT(set_has(&set, "999") && !set_has(&set, "1000") ? "yes" : "no", "yes");
}

static void older_releases_split_otherwise(void)
{
    const char *text = "[[a] b] c] \"[d\"";
    EXPECT(words_by(words_of_options_file, (Version){12, 0}, text), "a b|c]|[d");
    EXPECT(words_by(words_of_options_file, (Version){12, 1}, text), "[[a]|b]|c]|[d");
    EXPECT(words_by(words_of_variable, (Version){12, 0}, "[open"), NULL);
    EXPECT(words_by(words_of_variable, (Version){12, 2}, "\\\"a b\\\""), "\\\"a b\\\"");
    EXPECT(words_by(words_of_variable, (Version){12, 4}, "\\\"a b\\\""), "\\\"a|b\\\"");
}

static void jetson_has_its_own_archives_before_cuda_13(void)
{
    EXPECT(platform_in_manifest(PLATFORM_JETSON, (Version){12, 6}), "linux-aarch64");
    EXPECT(platform_in_manifest(PLATFORM_JETSON, (Version){13, 0}), "linux-sbsa");
    EXPECT(platform_in_manifest(PLATFORM_ARM_SERVER, (Version){12, 6}), "linux-sbsa");
}

static void paths(void)
{
    EXPECT(path_from("/a/b", "../.c//d/./"), "/a/.c/d");
    EXPECT(path_from("/a", "../../.."), "/");
    EXPECT(path_prefix("/bin/nvcc"), "/");
    EXPECT(path_within("/a/bc", "/a/b") ? "inside" : "outside", "outside");
    EXPECT(join(search_folders(":/a::"), "|"), ".|/a|.|.");
}

static void quoting(void)
{
    EXPECT(printable("é\t\033[0m\x7f\xc2\x9b"), "é\\t\\033[0m\\177\\302\\233");
    EXPECT(shell_line(STRINGS("a=1", "", "it's", "=x", "\\\n'")),
           "a=1 '' 'it'\\''s' '=x' $'\\\\\\n\\''");
    EXPECT(fish_word("\\'$x"), "'\\\\\\'$x'");
}

static void encodings(void)
{
    static const char little[] = "\xff\xfe"
                                 "a\0\xe9\0\x3d\xd8\0\xde";
    EXPECT(as_utf8(little, sizeof little - 1), "aé\U0001f600");
    EXPECT(as_utf8("ab\0c", 4), NULL);
}

static void torch_versions(void)
{
    EXPECT(shown(torch_parse("cuda = \"11.8\"\r\n").cuda), "11.8");
    EXPECT(shown(torch_parse("__all__ = ['cuda']\ncuda: Optional[str] = '12.6'").cuda), "12.6");
    EXPECT(shown(torch_parse("cuda = None\ncudax = '1.0'\nhip = '6.2'").cuda), NULL);
}

static void drivers_without_compute_cap_or_banner(void)
{
    Machine machine = machine_parse("GPU-1, Tesla V100, 470.82.01\n", "");
    EXPECT(shown(machine.newest_cuda), "11.4");
    EXPECT(machine.gpus.at ? machine.gpus.at->name : NULL, "Tesla V100");
    EXPECT(archs_text(machine_archs(&machine), " "), "");
    EXPECT(machine_parse("No devices were found\n", "").driver, NULL);
}

static void newer_drivers(void)
{
    const char *row = "GPU-1, NVIDIA B200, 610.43.02, 10.0\n";
    EXPECT(
        shown(machine_parse(row, "| KMD Version: 610.43.02  CUDA UMD Version: 13.4 |").newest_cuda),
        "13.4");
    EXPECT(shown(machine_parse(row, "").newest_cuda), "13.3");
    EXPECT(shown(machine_parse("GPU-1, NVIDIA B200, 595.58\n", "").newest_cuda), "13.2");
    EXPECT(shown(machine_parse("GPU-1, NVIDIA B200, 700.10\n", "").newest_cuda), NULL);
}

static void sizes(void)
{
    static const char *const rows[][2] = {{"8G", "8589934592"},
                                          {"8 GiB", "8589934592"},
                                          {"1.5gb", "1610612736"},
                                          {"512Mi", "536870912"},
                                          {"1T", "1099511627776"},
                                          {"8", "0"},
                                          {"G", "0"},
                                          {"1.2.3G", "0"},
                                          {"8GG", "0"},
                                          {"1e3G", "0"}};
    for (size_t i = 0; i < LENGTH(rows); i++)
        EXPECT(format("%zu", (size_t)size_parse(rows[i][0])), rows[i][1]);
    EXPECT(size_text(size_parse("10G")), "10G");
    EXPECT(size_text(size_parse("7680M")), "7.5G");
    EXPECT(size_text(size_parse("512M")), "512M");
}

static const char *given_targets(const char *line, const char *list)
{
    Command command;
    Archs archs = {0};
    archs_parse(list, &archs);
    command_parse(&command, (CommandInput){split(line, " ")});
    return rewrite_missing_targets(&command, archs, "why") ? join(command_words(&command), " ")
                                                           : NULL;
}

static void a_command_with_no_target_gets_the_given_ones(void)
{
    EXPECT(given_targets("-I/research", "8.0 9.0+PTX"),
           "-I/research -gencode=arch=compute_80,code=sm_80 "
           "-gencode=arch=compute_90,code=[sm_90,compute_90]");
    EXPECT(given_targets("-cubin", "8.0+PTX 9.0"), "-cubin -gencode=arch=compute_80,code=sm_80");
    EXPECT(given_targets("-arch=native", "8.0"), NULL);
    EXPECT(given_targets("-c", ""), NULL);
}

static void the_cxx_keys_serve_the_cxx_driver_alone(void)
{
    Settings settings = {0};
    const char *text =
        "cxx_remove = -g -std=* -D NDEBUG\ncxx_add = -O1 -Iinc\nremove = -c\nadd = -G";
    settings_file_parse(&(SettingsFile){"/project/.nvccrc", {text, strlen(text)}}, &settings.all);
    settings_apply(&settings, (Version){12, 6});
    for (Driver driver = DRIVER_NVCC; driver <= DRIVER_CXX; driver++) {
        Command command;
        Strings line = split("-c -g -std=c++14 -DNDEBUG -o -g", " ");
        command_parse(&command, (CommandInput){line, .driver = driver});
        rewrite_flags(&command, &settings);
        EXPECT(join(command_words(&command), " "), driver == DRIVER_CXX
                                                       ? "-c -o -g -O1 -I/project/inc"
                                                       : "-g -std=c++14 -DNDEBUG -o -g -G");
    }
}

static void old_toolkits_use_the_table(void)
{
    EXPECT(archs_text(answer_targets((Version){9, 0}, "sm_20 is gone", ""), " "),
           "3.0 3.2 3.5 3.7 5.0 5.2 5.3 6.0 6.1 6.2 7.0");
}

static void every_damaged_byte_of_a_record_is_noticed(void)
{
    Text record = cache_encode(STRINGS("12.6", "", "50 90a"));
    EXPECT(join(cache_decode(record.at, record.count), "|"), "12.6||50 90a");
    EACH (byte, record) {
        *byte ^= 1;
        EXPECT(join(cache_decode(record.at, record.count), "|"), "");
        *byte ^= 1;
    }
}

static void a_swapped_file_is_read_with_its_own_status(void)
{
    file_write("private", "private", 7, 0600);
    file_write("program", "program", 7, 0700);
    link_write("link", "private");
    pid_t parent = getpid(), swapper = fork();
    while (swapper == 0 && getppid() == parent && link_write("link", "program"))
        link_write("link", "private");
    if (swapper == 0)
        _exit(0);
    for (int i = 0; i < 50000 && !failures; i++) {
        File file;
        if (file_read("link", KIB, &file))
            EXPECT(file.text, file.status.st_mode & S_IXUSR ? "program" : "private");
    }
    kill(swapper, SIGKILL);
}

#define TEST(function)                                                                             \
    {                                                                                              \
#function, function                                                                        \
    }

static const struct {
    const char *name;
    void (*run)(void);
} tests[] = {
    TEST(cuda_versions),
    TEST(arch_lists),
    TEST(three_ways_to_split_words),
    TEST(a_set_keeps_each_item_once_and_in_order),
    TEST(older_releases_split_otherwise),
    TEST(paths),
    TEST(jetson_has_its_own_archives_before_cuda_13),
    TEST(quoting),
    TEST(encodings),
    TEST(torch_versions),
    TEST(drivers_without_compute_cap_or_banner),
    TEST(newer_drivers),
    TEST(sizes),
    TEST(a_command_with_no_target_gets_the_given_ones),
    TEST(the_cxx_keys_serve_the_cxx_driver_alone),
    TEST(old_toolkits_use_the_table),
    TEST(every_damaged_byte_of_a_record_is_noticed),
    TEST(a_swapped_file_is_read_with_its_own_status),
};

int main(int argc, char **argv)
{
    if (argc == 3 && same(argv[1], "--resources")) {
        printf("%zu %d\n", (size_t)memory_available(argv[2]), processors_usable(argv[2]));
        return 0;
    }
    if (argc == 3 && same(argv[1], "--masked"))
        return fputs(masked(argv[2]), stdout) < 0;
    if (argc >= 3 && same(argv[1], "--masked-words")) {
        Strings words = masked_words(strings_from((const char *const *)argv + 2));
        EACH (word, words)
            fwrite(*word, 1, strlen(*word) + (word + 1 < words.at + words.count), stdout);
        return 0;
    }
    bool lists = argc == 2 && same(argv[1], "--list");
    for (size_t i = 0; argc == 2 && i < LENGTH(tests); i++) {
        if (lists)
            puts(tests[i].name);
        if (same(argv[1], tests[i].name)) {
            tests[i].run();
            return failures != 0;
        }
    }
    return !lists;
}
