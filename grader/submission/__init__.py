"""From whatever was handed in to source text and data files."""
