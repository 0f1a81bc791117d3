"""Changing the text of a study: drafts, forms and --set."""
