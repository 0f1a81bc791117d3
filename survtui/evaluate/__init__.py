"""Metrics, performance measures, and the evaluators that turn fits into result columns."""
