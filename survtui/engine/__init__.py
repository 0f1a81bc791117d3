"""Running a study: one replicate, the workers, and the runner that owns them."""
