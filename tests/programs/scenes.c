/* scenes SCENE [ARGUMENT]: MPI programs that each do one thing for the tests to watch. */
#include "pcap_mpi.h"

#include <mpi.h>
#include <pthread.h>
#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

static int rank, ranks;

/* Per rank: 101 blocking calls, 20 posting and 30 polling. */
static void count(const char *)
{
    MPI_Request requests[20];
    int sent = rank, received[10], flag;
    for (int i = 0; i < 10; i++) {
        MPI_Irecv(&received[i], 1, MPI_INT, MPI_ANY_SOURCE, i, MPI_COMM_WORLD, &requests[i]);
        MPI_Isend(&sent, 1, MPI_INT, (rank + 1) % ranks, i, MPI_COMM_WORLD, &requests[10 + i]);
    }
    for (int i = 0; i < 30; i++)
        MPI_Iprobe(MPI_ANY_SOURCE, 99, MPI_COMM_WORLD, &flag, MPI_STATUS_IGNORE);
    MPI_Status statuses[20];
    MPI_Waitall(20, requests, statuses);
    for (int i = 0; i < 99; i++)
        MPI_Barrier(MPI_COMM_WORLD);
    /* Twelve arguments, so some go by the stack. */
    MPI_Sendrecv(&sent, 1, MPI_INT, (rank + 1) % ranks, 7, received, 1, MPI_INT, MPI_ANY_SOURCE, 7,
                 MPI_COMM_WORLD, statuses);
    if (rank == 0)
        printf("got %d with tag %d\n", received[0], statuses[0].MPI_TAG);
}

static bool all_see(const char *file)
{
    int seen = access(file, F_OK) == 0, all;
    usleep(2000);
    MPI_Allreduce(&seen, &all, 1, MPI_INT, MPI_LAND, MPI_COMM_WORLD);
    return all;
}

static void write_pid(const char *name)
{
    char path[32];
    snprintf(path, sizeof path, "%s.%d", name, rank);
    FILE *file = fopen(path, "w");
    if (!file || fprintf(file, "%d\n", getpid()) < 0 || fclose(file) != 0)
        abort();
}

/* Writes pid.RANK, runs until the file `go` exists, and then ends as told. */
static void hold(const char *ending)
{
    if (strcmp(ending, "fork") == 0 && fork() == 0) {
        /* A child that keeps our descriptors, as one left by system() might. */
        setsid();
        for (int i = 0; i < 3000 && access("go", F_OK) < 0; i++)
            usleep(10000);
        _exit(0);
    }
    write_pid("pid");
    while (!all_see("go"))
        ;
    if (strcmp(ending, "abort") == 0)
        MPI_Abort(MPI_COMM_WORLD, 3);
    if (strcmp(ending, "exit") == 0)
        exit(0);
}

/* Paused from when the file `pause` exists until `resume` does. Makes five marks. */
static void pausing(const char *unused)
{
    while (!all_see("pause"))
        ;
    if (rank == ranks - 1)
        pcap_mpi_pause();
    while (!all_see("resume"))
        ;
    pcap_mpi_resume();
    for (int i = 0; i < 5; i++)
        pcap_mpi_progress();
    hold(unused);
}

static void *poll_often(void *unused)
{
    for (int i = 0, flag; i < 20000; i++)
        MPI_Iprobe(MPI_ANY_SOURCE, 1, MPI_COMM_SELF, &flag, MPI_STATUS_IGNORE);
    return unused;
}

/* 300 threads, more than there are slots, six at a time: 6,000,000 polls. */
static void threads(const char *)
{
    for (int round = 0; round < 50; round++) {
        pthread_t team[6];
        for (int i = 0; i < 6; i++)
            pthread_create(&team[i], nullptr, poll_often, nullptr);
        for (int i = 0; i < 6; i++)
            pthread_join(team[i], nullptr);
    }
}

static void *work_on_other_cpu(void *unused)
{
    while (access("spread", F_OK) < 0)
        usleep(2000);
    cpu_set_t other;
    CPU_ZERO(&other);
    CPU_SET(1, &other);
    sched_setaffinity(0, sizeof other, &other);
    while (access("go", F_OK) < 0)
        usleep(2000);
    return unused;
}

/* Like OpenMP: a thread that is bound elsewhere, once the file `spread` exists. */
static void hybrid(const char *ending)
{
    pthread_t worker;
    pthread_create(&worker, nullptr, work_on_other_cpu, nullptr);
    hold(ending);
    pthread_join(worker, nullptr);
}

/* A child that makes marks and leaves through exit(). Neither may count. */
static void forking(const char *)
{
    pcap_mpi_progress();
    if (fork() == 0) {
        for (int i = 0; i < 1000; i++)
            pcap_mpi_progress();
        exit(0);
    }
    wait(nullptr);
}

/* Three blocking calls, whatever MPI-IO does inside them. */
static void files(const char *)
{
    MPI_File file;
    MPI_File_open(MPI_COMM_WORLD, "ranks.bin", MPI_MODE_CREATE | MPI_MODE_WRONLY, MPI_INFO_NULL,
                  &file);
    MPI_File_write_at_all(file, rank, &(char){(char)('a' + rank)}, 1, MPI_CHAR, MPI_STATUS_IGNORE);
    MPI_File_close(&file);
}

static int send_at_the_end([[maybe_unused]] MPI_Comm self, [[maybe_unused]] int key, void *, void *)
{
    return MPI_Ssend(&rank, 1, MPI_INT, 1, 0, MPI_COMM_WORLD);
}

/* Rank 1 cannot reach MPI_Finalize until rank 0 has sent from inside it. */
static void callback(const char *)
{
    int key;
    if (rank == 0) {
        MPI_Comm_create_keyval(MPI_COMM_NULL_COPY_FN, send_at_the_end, &key, nullptr);
        MPI_Comm_set_attr(MPI_COMM_SELF, key, nullptr);
    } else if (rank == 1) {
        MPI_Recv(&key, 1, MPI_INT, 0, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    }
}

/* Rank 1 waits for rank 0 nearly all the time, after a storm of calls that are too many to time. */
static void waiting(const char *)
{
    for (int i = 0; i < 200000; i++)
        MPI_Barrier(MPI_COMM_SELF);
    if (rank == 0)
        sleep(2);
    MPI_Barrier(MPI_COMM_WORLD);
}

int main(int argc, char **argv)
{
    static const struct {
        const char *name;
        void (*play)(const char *argument);
    } scenes[] = {{"count", count},     {"hold", hold},         {"pausing", pausing},
                  {"threads", threads}, {"hybrid", hybrid},     {"forking", forking},
                  {"files", files},     {"callback", callback}, {"waiting", waiting}};
    const char *scene = argc > 1 ? argv[1] : "";
    int provided;
    MPI_Init_thread(&argc, &argv,
                    strcmp(scene, "threads") == 0 ? MPI_THREAD_MULTIPLE : MPI_THREAD_FUNNELED,
                    &provided);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &ranks);
    for (size_t i = 0; i < sizeof scenes / sizeof *scenes; i++)
        if (strcmp(scene, scenes[i].name) == 0)
            scenes[i].play(argc > 2 ? argv[2] : "");
    MPI_Finalize();
    return 0;
}
