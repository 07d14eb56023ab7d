"""Games that the server hosts."""
