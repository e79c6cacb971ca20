"""Reading a user's file or notebook, and running only the parts of it that are needed."""
