"""What a student runs: public checks in a terminal, under pytest or in a notebook, and packing."""
