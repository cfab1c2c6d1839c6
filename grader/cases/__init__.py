"""Draws each question's cases once, and keeps them in the lock."""
