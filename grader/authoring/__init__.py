"""The instructor's tools: drawing the lock, auditing a course, starting one."""
