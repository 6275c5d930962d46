"""Workloads for the benchmarks."""
