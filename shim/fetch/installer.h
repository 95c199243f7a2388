/* pip or uv, which get packages by the user's own settings, without changing any environment. */
#pragma once

#include "shim/fetch/offer.h"

#define NO_INSTALLER "neither pip nor uv is installed"

/* The start of a command that installs wheels for `*python`; empty when there is no installer. */
Strings installer_find(const Order *order, const char **python);
/* Installs into `folder`. Returns why it could not, or NULL. */
const char *installer_run(Strings installer, Strings requirements, const char *folder);
