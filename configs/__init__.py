"""The run behind each shipped policy, benchmark runs and example card sets."""
