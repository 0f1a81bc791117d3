"""Tables and plots as data, and their drawing as text."""
