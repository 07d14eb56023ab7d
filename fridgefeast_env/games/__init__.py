"""The shipped games. Other code reaches them through the registry."""
