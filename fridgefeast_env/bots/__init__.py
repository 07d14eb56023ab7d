"""Players. Each is given observations, and never a game."""
