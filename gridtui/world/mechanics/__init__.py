"""Parts of a world that move or change, one class each."""
