"""Keeping secrets, and the paths of the user's machine, out of everything that a run writes."""
