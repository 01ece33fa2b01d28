/* Names the job before MPI starts, from what its launcher tells every rank. */
#pragma once

#include "runtime/runtime.h"

/* Returns false, and gives the process id for a name, if no launcher is known to be at work. */
bool job_name_find(char name[JOB_NAME_SIZE]);

/* Whether other worlds may have our name. Ranks of two would wait for each other in vain. */
bool job_name_is_ambiguous();
