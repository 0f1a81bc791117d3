"""Input past these limits is refused before any work starts."""

ROWS = 10_000_000
COVARIATES = 50_000
COLUMNS = 100_000  # of a design, with one for each level
CELLS = 100_000_000  # rows x columns of one data set
DENSE_COLUMNS = 5_000  # a model that inverts its full information matrix
FOREST_ROWS = 200_000_000  # trees x rows
LEVELS = 200
SCENARIOS = 10_000
SCENARIO_COVARIATES = 2_000_000  # scenarios x covariates
REPLICATES = 10_000_000  # for each scenario
STORED_VALUES = 1_000_000_000  # scenarios x replicates x numbers kept for each
COMPETING_CAUSES = 20
METHODS = 100
LOOKS = 20  # interim analyses
COMBINED_TESTS = 6  # in MaxCombo
STUDY_BYTES = 1_000_000
DATA_BYTES = 2_000_000_000
EXPRESSION_LENGTH = 20_000
EXPRESSION_DEPTH = 50
WRITTEN_OUT_PARTS = 20_000  # of an expression, with those of its derived covariates in place of their names
WRITTEN_OUT_DEPTH = 200
TABLE_DEPTH = 100
WORKERS = 1024
