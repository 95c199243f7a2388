/* torch/version.py and TORCH_CUDA_ARCH_LIST. */
#include "shim/pytorch/pytorch.h"
#include "tests/fuzz/fuzz.h"

/* As in Python, the last assignment holds, and neither a comment nor a longer name is one. */
static void check_version_file(const char *text, size_t size)
{
    Version cuda = {9 + (int)(size % 7), (int)(size % 11)};
    const char *annotation = size % 2 ? ": Optional[str]" : "", *quote = size % 3 ? "'" : "\"";
    const char *lines = replace_all(text, "\r", "\n");
    const char *file = CONCAT(text, "\n__version__ = '2.7.1+cu126'\ncuda", annotation, " = ", quote,
                              version_text(cuda), quote, "\n#", replace_all(lines, "\n", "\n#"),
                              "\ncuda_", replace_all(lines, "\n", "\ncuda_"));
    Torch torch = torch_parse(file);
    assert(same(torch.version, "2.7.1+cu126") && version_compare(torch.cuda, cuda) == 0);
    assert(torch.is_rocm == torch_parse(text).is_rocm);
}

/* PyTorch gets the same GPUs, each as it spells them. */
static void check_arch_list(const char *typed)
{
    const char *repaired, *again;
    if (arch_list_repair(typed, NULL, &repaired))
        return;
    Archs before = {0}, after = {0};
    if (strpbrk(typed, "[]") || archs_parse(typed, &before))
        return;
    assert(!arch_list_repair(repaired, NULL, &again) && same(again, repaired));
    assert(!archs_parse(repaired, &after) && same(archs_text(after, " "), archs_text(before, " ")));
    Strings items = split(repaired, "; ");
    EACH (item, items)
        assert(matches_any(*item, "[1-9].[0-9]* [1-9][0-9].[0-9]*") && !strpbrk(*item, ",'\"ptx"));
}

void fuzz(const char *text, size_t size)
{
    check_version_file(text, size);
    Strings lines = split(text, "\n");
    EACH (line, lines)
        check_arch_list(*line);
}
