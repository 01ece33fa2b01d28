/*
 * Optional calls for applications that run under pcap-mpi. There is nothing to link (but -ldl
 * before glibc 2.34): without the preloaded library they do nothing. Any thread may call them.
 */
#ifndef PCAP_MPI_H
#define PCAP_MPI_H

#include <dlfcn.h>
#include <string.h>

typedef void (*pcap_mpi_call)(void);

static inline void pcap_mpi_absent(void)
{
}

/* Looked up at run time, since the linker settles a weak symbol for good in a non-PIE program. */
static inline void pcap_mpi_forward(pcap_mpi_call *known, const char *name)
{
    pcap_mpi_call call = __atomic_load_n(known, __ATOMIC_RELAXED);
    if (!call) {
        void *symbol = dlsym(NULL, name); /* RTLD_DEFAULT, which strict C does not declare */
        memcpy(&call, &symbol, sizeof call);
        call = call ? call : pcap_mpi_absent;
        __atomic_store_n(known, call, __ATOMIC_RELAXED);
    }
    call();
}

/* Marks one unit of work as done, such as a time step. Units should be of about equal size. */
static inline void pcap_mpi_progress(void)
{
    static pcap_mpi_call known;
    pcap_mpi_forward(&known, "pcap_mpi_progress");
}

/* Lifts the caps of this rank's node, within half a second. Pauses do not nest. */
static inline void pcap_mpi_pause(void)
{
    static pcap_mpi_call known;
    pcap_mpi_forward(&known, "pcap_mpi_pause");
}

/* Ends this rank's pause. Capping goes on once no rank of the node is paused. */
static inline void pcap_mpi_resume(void)
{
    static pcap_mpi_call known;
    pcap_mpi_forward(&known, "pcap_mpi_resume");
}

#endif
