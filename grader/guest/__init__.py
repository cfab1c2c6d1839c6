"""All the code that shares a process with a student's: analysing the source, loading it, and serving calls."""
