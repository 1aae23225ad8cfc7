"""Runs the real server and real clients, for the tests and the benchmarks."""

from harness.environment import isolate_process

isolate_process()
