#include "shim/context/contexts.h"

enum { UNFIT = INT_MAX, SPAN = 1000 };

static Strings search_of(const Settings *settings)
{
    const Setting *search = settings->chosen[KEY_SEARCH];
    return search ? search->words : STRINGS("default");
}

Toolkits installed_toolkits(const Settings *settings, const Torch *torch)
{
    return discover_toolkits(search_of(settings), torch_site(torch));
}

/* Lower is better: the exact release, then the nearest newer, then the nearest older. */
static int distance(const Requirement *need, Version version)
{
    Version wanted = need->version;
    if (!wanted.major)
        return -(version.major % SPAN * SPAN + version.minor);
    if (version.major != wanted.major)
        return UNFIT;
    if (wanted.minor == ANY_MINOR)
        return -version.minor;
    if (version.minor != wanted.minor && need->exact)
        return UNFIT;
    return version.minor >= wanted.minor ? version.minor - wanted.minor
                                         : SPAN + wanted.minor - version.minor;
}

static Toolkit *best_by_headers(const Requirement *need, Toolkits toolkits)
{
    Toolkit *best = NULL;
    int best_distance = UNFIT;
    EACH (each, toolkits) {
        Toolkit *toolkit = *each;
        int own = toolkit->defect ? UNFIT : distance(need, toolkit->version);
        if (own < best_distance || (best && own == best_distance &&
                                    layout_completeness(toolkit) > layout_completeness(best))) {
            best = toolkit;
            best_distance = own;
        }
    }
    return best;
}

static void note_candidates(const Requirement *need, Toolkits toolkits, const Toolkit *winner)
{
    EACH (each, toolkits) {
        const Toolkit *toolkit = *each;
        const char *verdict = toolkit->defect;
        if (toolkit == winner)
            verdict = "selected";
        else if (!verdict && distance(need, toolkit->version) == UNFIT)
            verdict = CONCAT("it is not ", version_text(need->version));
        note(CANDIDATE, "candidate %s: %s", toolkit_title(toolkit),
             verdict ? verdict : "another fits as well or better");
    }
}

Toolkit *match_toolkit(const Requirement *need, Toolkits *found)
{
    *found = installed_toolkits(need->settings, need->torch);
    Toolkit *toolkit;
    while ((toolkit = best_by_headers(need, *found)) && !toolkit_ask(toolkit))
        continue;
    note_candidates(need, *found, toolkit);
    return toolkit;
}
