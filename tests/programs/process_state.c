/* Prints all the process state that a preloaded library might disturb, and exits with 7. */
#include <errno.h>
#include <fenv.h>
#include <locale.h>
#include <mpi.h>
#include <sched.h>
#include <signal.h>
#include <stdio.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

static volatile sig_atomic_t children_signalled;

static void on_child([[maybe_unused]] int signal)
{
    children_signalled++;
}

static void print_state(const char *moment)
{
    sigset_t blocked;
    cpu_set_t cpus;
    sigprocmask(SIG_BLOCK, nullptr, &blocked);
    sched_getaffinity(0, sizeof cpus, &cpus);
    printf("%s: %.1f, rounding %d, traps %d, %d CPUs, umask %o, SIGCHLD %d, children %d, signals ",
           moment, 0.5, fegetround(), fegetexcept(), CPU_COUNT(&cpus), umask(027),
           children_signalled, waitpid(-1, nullptr, WNOHANG | __WALL));
    for (int signal = 1; signal < SIGRTMIN; signal++) {
        struct sigaction action = {};
        sigaction(signal, nullptr, &action);
        putchar('0' + 2 * (action.sa_handler != SIG_DFL) + (sigismember(&blocked, signal) == 1));
    }
    putchar('\n');
}

int main(int argc, char **argv)
{
    int provided, rank, flag, disturbed = 0;
    setlocale(LC_ALL, "");
    signal(SIGCHLD, on_child);
    umask(027);
    fesetround(FE_UPWARD);
    feenableexcept(FE_INVALID | FE_DIVBYZERO);
    MPI_Init_thread(&argc, &argv, MPI_THREAD_SINGLE, &provided);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);

    /* Enough calls to take both the timed and the untimed path. */
    feclearexcept(FE_ALL_EXCEPT);
    for (int i = 0; i < 100000; i++) {
        errno = EDOM;
        MPI_Test(&(MPI_Request){MPI_REQUEST_NULL}, &flag, MPI_STATUS_IGNORE);
        disturbed += errno != EDOM;
    }
    const int raised = fetestexcept(FE_ALL_EXCEPT);
    const int interrupted = usleep(300000);
    MPI_Comm_set_errhandler(MPI_COMM_WORLD, MPI_ERRORS_RETURN);
    MPI_Error_class(MPI_Send(&flag, 1, MPI_INT, 99, 0, MPI_COMM_WORLD), &flag);
    if (rank == 0) {
        printf("level %d, errno %d, flags %d, sleep %d, error %d\n", provided, disturbed, raised,
               interrupted, flag);
        print_state("running");
    }
    MPI_Finalize();
    if (rank == 0)
        print_state("ended");
    return rank == 0 ? 7 : 0;
}
