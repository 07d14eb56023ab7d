"""Positions and views as JSON."""
