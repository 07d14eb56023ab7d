"""A training run: its settings, folder, state and loop."""
