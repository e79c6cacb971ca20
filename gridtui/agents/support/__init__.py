"""Models, queues and backups that several algorithms share."""
