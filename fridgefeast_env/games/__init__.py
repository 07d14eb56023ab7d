"""The games, and the one contract through which all other code reaches them."""
