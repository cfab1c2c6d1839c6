"""Seeded, made-up classes of independent students, with disguised copies planted among them."""
