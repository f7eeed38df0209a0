"""The evidence between a collection's reviews: stored by its job, and read by the pages."""
