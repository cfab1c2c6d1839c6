"""The code that shares a process with a student's. It imports nothing else from the package."""
