"""Health and product complaints in reviews."""
