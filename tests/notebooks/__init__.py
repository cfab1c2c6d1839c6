"""Sample work written as students write it, and a plain run to hold the grader against."""
