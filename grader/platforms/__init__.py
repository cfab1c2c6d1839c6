"""Learning platforms: their downloads, grade files and feedback uploads, one module each."""
