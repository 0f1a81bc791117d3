"""Benchmarks. See __main__.py."""
