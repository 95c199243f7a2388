#include "shim/base/spelling.h"

#include <sys/param.h>

enum { LONGEST_SLIP = 40 };

/* Insertions, deletions, changes and swaps of neighbours each cost one. */
static size_t edit_distance(const char *a, const char *b)
{
    size_t rows = strnlen(a, LONGEST_SLIP), columns = strnlen(b, LONGEST_SLIP);
    size_t cost[LONGEST_SLIP + 1][LONGEST_SLIP + 1] = {{0}};
    for (size_t i = 0; i <= rows; i++)
        for (size_t j = 0; j <= columns; j++) {
            if (!i || !j) {
                cost[i][j] = i + j;
                continue;
            }
            size_t best = MIN(cost[i - 1][j], cost[i][j - 1]) + 1;
            best = MIN(best, cost[i - 1][j - 1] + (a[i - 1] != b[j - 1]));
            if (i > 1 && j > 1 && a[i - 1] == b[j - 2] && a[i - 2] == b[j - 1])
                best = MIN(best, cost[i - 2][j - 2] + 1);
            cost[i][j] = best;
        }
    return cost[rows][columns];
}

const char *closest(const char *word, Strings candidates)
{
    const char *best = NULL;
    size_t best_distance = strlen(word) > 4 ? 3 : 2;
    EACH (candidate, candidates) {
        size_t distance = edit_distance(word, *candidate);
        if (distance > 2 && strlen(word) >= 3 && strlen(*candidate) >= 3 &&
            (strstr(word, *candidate) || strstr(*candidate, word)))
            distance = 2;
        if (distance < best_distance) {
            best = *candidate;
            best_distance = distance;
        }
    }
    return best;
}
