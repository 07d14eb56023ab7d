"""The learning algorithms of `train`."""
