"""Grades one submission: schedules its calls, gives each question a verdict, and says what to fix first."""
