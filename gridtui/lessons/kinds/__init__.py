"""One file for each kind of lesson."""
