"""Prints the nanoseconds of CPU time that one call of each class takes from mpi4py."""

import time
from collections.abc import Callable

from mpi4py import MPI  # type: ignore[import]

COUNT = 2_000_000


def nanoseconds_each(call: Callable[..., object], *arguments: object) -> float:
    began = time.thread_time_ns()
    for _ in range(COUNT):
        call(*arguments)
    return (time.thread_time_ns() - began) / COUNT


world, word, nobody = MPI.COMM_WORLD, bytearray(4), MPI.PROC_NULL
print(
    "takes",
    nanoseconds_each(world.Send, word, nobody),
    nanoseconds_each(world.Iprobe, nobody),
    nanoseconds_each(world.Isend, word, nobody),
)
