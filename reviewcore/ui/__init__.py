"""Widgets and figures that the dashboard's pages share."""
