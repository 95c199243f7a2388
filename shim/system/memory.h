/* The memory and processors that a build may use here. `root` is "/", except in tests. */
#pragma once

#include "shim/base/base.h"

/* 8G, 8GB, 1.5 GiB or 512m, all in powers of 1024. 0 for anything else, and for a bare number. */
uint64_t size_parse(const char *text);
/* "7.5G" or "512M". */
const char *size_text(uint64_t bytes);

/*
 * The smaller of MemAvailable and the room in this process's cgroup and in each above it.
 * At least 1, and UINT64_MAX when nothing tells.
 */
uint64_t memory_available(const char *root);

/* How many jobs ninja starts unasked. Older releases overlook a cgroup's quota of processors. */
typedef struct {
    int within_quota, most;
} NinjaJobs;

NinjaJobs ninja_jobs(const char *root);
