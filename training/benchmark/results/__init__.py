"""Storing, summarising and comparing results."""
