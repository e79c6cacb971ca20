"""Examining a user's code, and saying whether it is the algorithm that it should be."""
