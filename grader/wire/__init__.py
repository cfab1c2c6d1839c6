"""What passes between the judge and student code: plain data, typed calls and replies, and their messages."""
