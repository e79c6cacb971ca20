"""The algorithms, one file each, to be read beside Sutton and Barto's book."""
