#include "shim/system/system.h"

#define EMBEDDED .embedded = true

static const GpuModel models[] = {
    {20, {3, 0}, {8, 0}},
    {21, {3, 2}, {8, 0}},
    {30, {4, 2}, {10, 2}},
    {32, {6, 0}, {10, 2}, EMBEDDED},
    {35, {5, 0}, {11, 8}},
    {37, {6, 5}, {11, 8}},
    {50, {6, 0}, {12, 9}},
    {52, {6, 5}, {12, 9}},
    {53, {7, 0}, {12, 9}, EMBEDDED},
    {60, {8, 0}, {12, 9}},
    {61, {8, 0}, {12, 9}},
    {62, {8, 0}, {12, 9}, EMBEDDED},
    {70, {9, 0}, {12, 9}},
    {72, {9, 2}, {12, 9}, EMBEDDED},
    {75, {10, 0}},
    {80, {11, 0}},
    {86, {11, 1}},
    {87, {11, 4}, EMBEDDED},
    {88, {13, 0}, EMBEDDED},
    {89, {11, 8}},
    {90, {11, 8}},
    {100, {12, 8}},
    {101, {12, 8}, {12, 9}, EMBEDDED, .other_name = 110},
    {103, {12, 9}},
    {107, {13, 4}},
    {110, {13, 0}, EMBEDDED, .other_name = 101},
    {120, {12, 8}},
    {121, {12, 9}},
};

static const struct {
    char suffix;
    int lowest;
    Version first;
} suffixes[] = {{'a', 90, {12, 0}}, {'f', 100, {12, 9}}};

Arch arch_parse(const char *text)
{
    int number = *text == '0' ? -1 : take_number(&text);
    if (number < 10 || number > 9999 || (*text && (text[1] || !strchr("af", *text))))
        return (Arch){0};
    return (Arch){number, *text};
}

const char *arch_name(const char *prefix, Arch arch)
{
    return CONCAT(prefix, format("%d", arch.number), (const char[]){arch.suffix, 0});
}

const char *arch_dotted(Arch arch)
{
    return CONCAT(version_text((Version){arch_major(arch.number), arch.number % 10}),
                  (const char[]){arch.suffix, 0}, arch.ptx ? "+PTX" : "");
}

bool arch_same(Arch a, Arch b)
{
    return a.number == b.number && a.suffix == b.suffix;
}

int arch_major(int number)
{
    return number / 10;
}

static Arch parse_item(const char *item)
{
    bool ptx = ends_with(item, "+ptx") || after_prefix(item, "compute_");
    item = replace_all(item, "+ptx", "");
    const char *dot = strchr(item, '.');
    if (after_prefix(item, "sm") || after_prefix(item, "compute_"))
        item += strcspn(item, DIGITS);
    else if (dot && strspn(dot + 1, DIGITS) == 1)
        item = CONCAT(slice(item, (size_t)(dot - item)), dot + 1);
    Arch arch = arch_parse(item);
    arch.ptx = ptx;
    return arch;
}

const char *archs_parse(const char *text, Archs *archs)
{
    Strings items = split(text, " \t,;\"'");
    EACH (item, items) {
        Arch arch = parse_item(lower(*item));
        if (!arch.number)
            return *item;
        PUSH(*archs, arch);
    }
    return NULL;
}

const char *archs_text(Archs archs, const char *separator)
{
    Strings items = {0};
    EACH (arch, archs)
        strings_add_once(&items, arch_dotted(*arch));
    return join(items, separator);
}

bool archs_have(Archs archs, Arch arch)
{
    return FIND(held, archs, arch_same(*held, arch));
}

const GpuModel *gpu_model(int number)
{
    return FIND(model, ROWS(models), model->number == number);
}

/* No version for what does not exist. */
static Version first_release(Arch arch)
{
    const GpuModel *model = gpu_model(arch.number);
    if (model && !arch.suffix)
        return model->first;
    EACH (row, ROWS(suffixes))
        if (model && row->suffix == arch.suffix && arch.number >= row->lowest)
            return version_compare(model->first, row->first) > 0 ? model->first : row->first;
    return (Version){0};
}

bool arch_is_real(Arch arch)
{
    return first_release(arch).major;
}

bool arch_is_embedded(int number)
{
    const GpuModel *model = gpu_model(number);
    return model && model->embedded;
}

Version release_for_arch(Arch arch, Version near)
{
    const GpuModel *model = gpu_model(arch.number);
    Version first = first_release(arch);
    if (version_compare(near, first) < 0)
        return first;
    return model && model->last.major && version_compare(near, model->last) > 0 ? model->last
                                                                                : near;
}

Archs archs_of_release(Version release)
{
    Archs archs = {0};
    EACH (model, ROWS(models))
        if (version_compare(release_for_arch((Arch){model->number}, release), release) == 0)
            PUSH(archs, {model->number});
    return archs;
}
