/*
 * A model as an exporter writes it: a model file with sample rows, and what the library that
 * trained it predicts for them. model_load refuses it until it has been imported.
 */
#pragma once

#include "model/model.h"

struct agreement {
    int samples;
    double largest_difference;
};

/* Loads an export, and fails unless it reproduces its sample predictions. */
struct model *export_load(const char *path, struct agreement *agreement, struct error *error);

/* A copy without the samples, and with another CPU and origin. */
struct model *export_adopt(const struct model *export, const char *cpu, bool simulated,
                           struct error *error);
