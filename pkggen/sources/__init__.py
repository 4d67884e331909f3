"""What gets downloaded: sources, their pins, the lock and the cache."""
