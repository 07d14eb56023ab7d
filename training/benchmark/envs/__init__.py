"""The envs that an algorithm is given, which count its steps."""
