"""The built-in algorithms, and finding a user's."""
