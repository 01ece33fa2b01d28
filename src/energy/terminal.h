/* A study's results for people: tables and heat maps. */
#pragma once

#include <jansson.h>

/* Prints the output of energy_result to stdout. Without colour, marks show the heat. */
void energy_print(const json_t *result, bool colour);
