// TH's errors and small helpers, on c10.
#pragma once

// A missing header hides all later errors, and sources of this age have these two as well.
#include "../dispatch_type.h"
#include "../renamed_macros.h"

#include <c10/util/Exception.h>

// Sources count on the headers that TH included.
#include <float.h>
#include <inttypes.h>
#include <limits.h>
#include <math.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

namespace nvcc_shim
{
[[noreturn]] inline void fail(const char *file, int line, const char *format, ...)
{
    char message[2048];
    va_list values;
    va_start(values, format);
    vsnprintf(message, sizeof message, format, values);
    va_end(values);
    C10_THROW_ERROR(Error, c10::str(message, " at ", file, ":", line));
}
} // namespace nvcc_shim

#define THError(...) ::nvcc_shim::fail(__FILE__, __LINE__, __VA_ARGS__)
#define THAssertMsg(condition, ...) ((condition) ? (void)0 : THError(__VA_ARGS__))
#define THAssert(condition) THAssertMsg(condition, "Assertion `%s' failed", #condition)
#define THArgCheck(condition, position, ...) THAssertMsg(condition, __VA_ARGS__)
#define THMin(a, b) ((a) < (b) ? (a) : (b))
#define THMax(a, b) ((a) > (b) ? (a) : (b))
