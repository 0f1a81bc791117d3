"""The same jobs done with other packages."""
