"""The run folder: the one thing that the runner, the app and the command line share."""
