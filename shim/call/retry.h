/* Compiles as asked, and again when the failure has a cure. */
#pragma once

#include "shim/call/call.h"

noreturn void compile_and_cure(const Call *call);
