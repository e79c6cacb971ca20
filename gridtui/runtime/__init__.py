"""What drives an algorithm: the loop, a run's state, stepping back, snapshots and saving."""
