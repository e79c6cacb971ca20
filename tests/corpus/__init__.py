"""Right programs, wrong ones made from them, and a way to tell them apart that does not use the grader."""
