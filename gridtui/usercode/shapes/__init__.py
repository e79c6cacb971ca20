"""Telling what a user's function or class is from its parameters' names, and calling it."""
