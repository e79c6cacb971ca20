"""Lessons: reading them, playing them without a screen, and judging their answers."""
