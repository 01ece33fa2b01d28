/*
 * The board: memory that the ranks of a node share. Each rank has a seat, and each of its threads
 * that calls MPI has a slot there, which that thread alone counts in. The leader reads them all.
 */
#pragma once

#include "base/cpus.h"

#include <stdatomic.h>
#include <stdint.h>
#include <time.h>

#define BOARD_DIRECTORY "/dev/shm"
#define BOARD_PREFIX "pcap-mpi-board-"

enum call_class { CALL_BLOCKS, CALL_POLLS, CALL_POSTS, CALL_CLASS_COUNT };

enum { SEAT_SLOTS = 255, CACHE_LINE = 64 };

struct slot {
    alignas(CACHE_LINE) _Atomic uint64_t calls[CALL_CLASS_COUNT];
    _Atomic uint64_t marks;
    _Atomic uint64_t stopwatch;                  /* ticks inside MPI; see stopwatch_read */
    _Atomic int32_t countdown[CALL_CLASS_COUNT]; /* calls until one is timed */
    _Atomic uint32_t inside;                     /* whether a call is under way */
    _Atomic uint32_t taken;
    _Atomic uint64_t left_at; /* when a timed blocking or posting call last returned */
    _Atomic uint64_t marked_at;
};

struct seat {
    struct cpus binding;
    _Atomic int32_t slots_used; /* the most that were ever taken at once */
    _Atomic uint32_t paused;
    struct slot slots[SEAT_SLOTS];
};

struct member {
    int32_t pid;
    int32_t world_rank, world_size;
    int32_t first_cpu; /* of its binding */
    uint64_t pid_namespace;
};

struct board {
    int32_t seat_count;
    uint32_t sealed;
    _Atomic int32_t arrivals;
    _Atomic uint32_t verdict;
    uint64_t sealed_at; /* in ticks */
    /* Apart from the seats, since every rank reads them all and would else map every seat. */
    struct member members[MAX_NODE_RANKS];
    alignas(4096) struct seat seats[MAX_NODE_RANKS];
};

/* The cheapest steady clock, at a few ticks a nanosecond. Only ratios of ticks are ever used. */
static inline uint64_t ticks_now()
{
#ifdef __x86_64__
    return __builtin_ia32_rdtsc();
#else
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return 2 * (now.tv_sec * UINT64_C(1000000000) + now.tv_nsec);
#endif
}

/* A stopwatch fits in one word, so a reader never sees half an update. Bit 0 says that it runs. */
static inline uint64_t stopwatch_stopped(uint64_t total)
{
    return total << 1;
}

static inline uint64_t stopwatch_running(uint64_t total, uint64_t since)
{
    return (total - since) << 1 | 1;
}

static inline uint64_t stopwatch_read(uint64_t stopwatch, uint64_t now)
{
    return ((stopwatch & 1) ? stopwatch + (now << 1) : stopwatch) >> 1;
}

/* With one writer there is no need for a locked instruction, nor for any ordering. */
#define SLOT_GET(field) atomic_load_explicit(&(field), memory_order_relaxed)
#define SLOT_SET(field, value) atomic_store_explicit(&(field), value, memory_order_relaxed)
