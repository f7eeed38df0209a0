"""Word vectors and the skip-thought encoder."""
