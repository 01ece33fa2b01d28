/* The inputs of a model. Training data and the live job both get them from here. */
#pragma once

#include "model/sample.h"

enum { FEATURE_COUNT = 19 };

const char *feature_name(int feature);

/* The feature of that name, in any letter case, or -1. */
int feature_find(const char *name);

/* A feature is NaN if anything that it needs is missing. */
void features_compute(const struct sample *sample, double features[FEATURE_COUNT]);
