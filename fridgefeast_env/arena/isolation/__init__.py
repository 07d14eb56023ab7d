"""Running users' bots so that a fault, a hang or a crash costs only its own game."""
