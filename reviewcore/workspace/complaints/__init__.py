"""Stored complaints: what was found, what people ruled on it, and the counts that follow."""
