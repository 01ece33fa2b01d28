#include "sampler/cpu_load.h"

#include "base/file.h"

#include <ctype.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { LEAST_TICKS = 50 };
enum column { USER, NICE, SYSTEM, IDLE, IO_WAIT, IRQ, SOFT_IRQ, STOLEN, COLUMN_COUNT };

static void take_line(struct cpu_load *load, char *line)
{
    unsigned long cpu = strtoul(line, &line, 10);
    unsigned long long busy = 0, all = 0;
    for (int column = 0; column < COLUMN_COUNT; column++) {
        unsigned long long ticks = strtoull(line, &line, 10);
        all += ticks;
        if (column != IDLE && column != IO_WAIT && column != STOLEN)
            busy += ticks;
    }
    if (cpu >= MAX_CPUS || all < load->ticks[cpu] + LEAST_TICKS || busy < load->busy_ticks[cpu])
        return;
    load->busy[cpu] = (double)(busy - load->busy_ticks[cpu]) / (double)(all - load->ticks[cpu]);
    load->busy_ticks[cpu] = busy;
    load->ticks[cpu] = all;
}

void cpu_load_update(struct cpu_load *load, const char *sysroot)
{
    FILE *file = fopen(path_format("%s/proc/stat", sysroot).text, "re");
    if (!file)
        return;
    const size_t prefix = strlen("cpu");
    for (char line[256]; fgets(line, sizeof line, file) && strncmp(line, "cpu", prefix) == 0;)
        if (isdigit((unsigned char)line[prefix]))
            take_line(load, line + prefix);
    fclose(file);
}
