"""The kinds of question, behind one interface. `base` defines it, and `kinds/` has a module for each kind."""
