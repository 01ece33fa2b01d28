/* pcap-mpi: hands the command line to one subcommand. */
#include "cli/command.h"

#include "base/common.h"
#include "base/settings.h"
#include "base/spelling.h"

#include <stdio.h>
#include <string.h>

#define COMMAND(name) extern const struct command name##_command;
#include "cli/commands.def"
#undef COMMAND

static const struct command *const commands[] = {
#define COMMAND(name) &name##_command,
#include "cli/commands.def"
};

static void print_help(FILE *out)
{
    fputs("Usage: pcap-mpi COMMAND [ARGUMENT...]\n"
          "       mpirun -x LD_PRELOAD=libpcap_mpi.so ./app\n\n"
          "Commands, each with its own --help:\n",
          out);
    for (int i = 0; i < COUNT_OF(commands); i++)
        fprintf(out, "  %-10s%s\n", commands[i]->name, commands[i]->summary);
    fputs("\nSettings of a job, from the environment or /etc/pcap-mpi.conf:\n", out);
    settings_print_help(out);
}

static int refuse(const char *name)
{
    for (int i = 0; i < COUNT_OF(commands); i++) {
        if (spelling_is_close(name, commands[i]->name)) {
            say("'%s' is not a command; did you mean '%s'?", name, commands[i]->name);
            return STATUS_USAGE;
        }
    }
    say("'%s' is not a command; 'pcap-mpi --help' lists them", name);
    return STATUS_USAGE;
}

static int dispatch(int argc, char **argv)
{
    const char *name = argv[0];
    if (strcmp(name, "--help") == 0 || strcmp(name, "-h") == 0 || strcmp(name, "help") == 0) {
        print_help(stdout);
        return 0;
    }
    if (strcmp(name, "--version") == 0) {
        puts("pcap-mpi " PCAP_MPI_VERSION);
        return 0;
    }
    for (int i = 0; i < COUNT_OF(commands); i++) {
        if (strcmp(name, commands[i]->name) == 0) {
            static char title[32];
            snprintf(title, sizeof title, "pcap-mpi %s", commands[i]->name);
            argv[0] = title;
            return commands[i]->run(argc, argv);
        }
    }
    return refuse(name);
}

int main(int argc, char **argv)
{
    argp_err_exit_status = STATUS_USAGE;
    if (argc < 2) {
        print_help(stderr);
        return STATUS_USAGE;
    }
    int status = dispatch(argc - 1, argv + 1);
    if (fflush(stdout) != 0 || ferror(stdout)) {
        say("cannot write the output: %m");
        return STATUS_FAILED;
    }
    return status;
}
