"""Applies what a TA adds to the automatic scores: marks, overrides, comments and the late rule."""
