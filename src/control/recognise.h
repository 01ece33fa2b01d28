/* Tells which of the known phases a span belongs to. */
#pragma once

#include "control/phases.h"

/* null if it is none, or if the span cannot tell. `age` is the job's. */
struct phase *recognise(const struct phases *phases, const struct span *span, double age);

/*
 * Twins run alike uncapped and differ only in what caps cost them, so a span may fit both. Returns
 * one that has become likelier than the current phase, if only because time has passed.
 */
struct phase *recognise_twin(struct phases *phases, const struct span *span);
