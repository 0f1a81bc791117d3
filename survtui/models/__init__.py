"""Models. Each is a function from training rows, settings and a context to a `Fit`."""
