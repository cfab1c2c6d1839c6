"""A course on disk: its settings, its questions and their locked cases."""
