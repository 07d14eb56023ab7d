"""Fridge Feast: take ingredients from a shared fridge before they spoil, and cook five recipes."""
