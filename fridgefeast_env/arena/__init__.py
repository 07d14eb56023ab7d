"""Measuring bots and card sets."""
