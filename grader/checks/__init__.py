"""Runs an author's checks against an answer in another process, and says how they failed."""
