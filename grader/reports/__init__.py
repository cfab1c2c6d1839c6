"""Pure functions from results to text and pages."""
