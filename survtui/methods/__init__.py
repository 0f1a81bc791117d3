"""Models and tests. Only `truth` and `cox_draw` may know the simulator."""
