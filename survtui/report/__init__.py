"""A run as a report, in HTML, Markdown or LaTeX."""
