"""Every compiled kernel. Matrices hold one contiguous row for each covariate."""
