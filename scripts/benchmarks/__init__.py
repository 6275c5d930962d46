"""The workloads of the benchmarks, and how they are measured."""
