"""Starting, watching and ending the processes that run student code."""
