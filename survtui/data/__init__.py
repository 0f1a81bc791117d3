"""One replicate's data: simulated, or resampled from a file."""
