"""One module for each kind of question. Its name is the `kind` of the class that it defines."""
