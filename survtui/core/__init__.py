"""The vocabulary that every other package shares: data, designs, estimates, fits and result columns."""
