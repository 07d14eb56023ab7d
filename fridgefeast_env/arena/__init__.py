"""Measuring bots, card sets and speed."""
