"""Owners, projects, stored results and jobs."""
