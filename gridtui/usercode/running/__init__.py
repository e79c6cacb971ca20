"""A user's update function or agent class as an agent that can be watched and trained."""
