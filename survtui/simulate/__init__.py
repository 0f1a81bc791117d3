"""Where the replicates come from: simulated from a mechanism, or resampled from a file."""
