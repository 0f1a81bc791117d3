"""From stored replicates to summaries, tables and CSV files."""
