"""Evidence between reviews."""
