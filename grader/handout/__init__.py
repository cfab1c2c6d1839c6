"""Making the students' handout from the public half of a course."""
