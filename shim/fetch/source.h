/* The places that a toolkit can come from. Each first makes an offer, and then installs it. */
#pragma once

#include "shim/fetch/offer.h"

/* For a list of sources that names an unknown one. */
Problem *sources_check(const char *names);
/* The offer of the first source that has the toolkit. */
Problem *sources_offer(const Order *order, Offer *offer);
/* Gives the problem a fix: a source that may have the toolkit and is not among `tried`. */
Problem *sources_advise(Problem *problem, const Order *order, Strings tried);
