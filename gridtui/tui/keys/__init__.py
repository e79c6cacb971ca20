"""Every key of a screen, once. The key bar, the help and the command palette follow from these bindings."""
