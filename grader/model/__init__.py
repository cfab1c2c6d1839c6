"""The records that every other package shares: results, settings, findings and errors."""
