"""A network that plays any card set, at any player count, because it reads the cards as part of its input."""
