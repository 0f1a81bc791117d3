"""Users' data files: from bytes to a cohort with a time, an event and covariates."""
