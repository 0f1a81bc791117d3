"""Fitting one model to a user's own data."""
