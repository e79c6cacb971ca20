"""Loading, calling and grading a user's own code."""
