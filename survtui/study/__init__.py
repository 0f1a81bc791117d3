"""What a study file can say, and the scenarios that it describes."""
