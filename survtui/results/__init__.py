"""The numbers of a run: its replicates, their summaries, and the CSV files."""
