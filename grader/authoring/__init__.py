"""The instructor's tools: starting a course, and auditing one."""
