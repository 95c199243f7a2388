// TH's errors and small helpers, on c10.
#pragma once

// A missing header hides all later errors, and sources of this age have these two as well.
#include "../dispatch_type.h"
#include "../renamed_macros.h"

#include <c10/util/Exception.h>
#include <stdexcept>
#include <string>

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
[[noreturn]] inline void fail(const char *file, int line, const std::string &lead,
                              const char *format, ...)
{
    char message[2048];
    va_list values;
    va_start(values, format);
    vsnprintf(message, sizeof message, format, values);
    va_end(values);
    throw std::runtime_error(c10::str(lead, message, " at ", file, ":", line));
}
} // namespace nvcc_shim

#define NVCC_SHIM_CHECK(condition, lead, ...)                                                      \
    ((condition) ? (void)0 : ::nvcc_shim::fail(__FILE__, __LINE__, lead, __VA_ARGS__))

#define THError(...) ::nvcc_shim::fail(__FILE__, __LINE__, "", __VA_ARGS__)
#define THAssertMsg(condition, ...)                                                                \
    NVCC_SHIM_CHECK(condition, "Assertion `" #condition "' failed. ", __VA_ARGS__)
#define THAssert(condition) NVCC_SHIM_CHECK(condition, "Assertion `" #condition "' failed. ", "")
#define THArgCheck(condition, position, ...)                                                       \
    NVCC_SHIM_CHECK(condition, ::c10::str("invalid argument ", position, ": "), __VA_ARGS__)
#define THMin(a, b) ((a) < (b) ? (a) : (b))
#define THMax(a, b) ((a) > (b) ? (a) : (b))
