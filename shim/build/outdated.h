/*
 * make and setuptools go by times alone, and would link the outputs of one decision with those of
 * the next. So outputs that are out of date get a time older than any source.
 */
#pragma once

#include "shim/build/record.h"
#include "shim/system/process.h"

/* Every record, those of earlier releases too. Nobody else changes one until `lock` is closed. */
Records records_open(int *lock);

/* Back-dates the outputs, and returns the objects among them. See unseen_collect for `until`. */
Strings outdated_mark(Records records, Time until, const char *cause);
