"""From a submission's replies to its result."""
