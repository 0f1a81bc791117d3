"""Metrics. Each is a function from a `Prediction` to a number."""
