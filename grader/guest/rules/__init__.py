"""Finds, without running anything, which rules about the code each answer breaks."""
