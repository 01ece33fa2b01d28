/* The parts of pcap-mpi doctor. */
#pragma once

#include "hardware/topology.h"

/* A FAULT stops jobs from being capped; a LIMIT leaves them with less to go by. */
enum verdict { FINE, LIMIT, FAULT };

/* Prints one, with its `fix` unless that is null. */
[[gnu::format(printf, 4, 5)]] void finding(enum verdict verdict, const char *subject,
                                           const char *fix, const char *format, ...);

bool findings_have_fault();

void doctor_check_power(const char *sysroot, const struct topology *topology);
void doctor_calibrate(const char *sysroot, const struct topology *topology, double step_s);
