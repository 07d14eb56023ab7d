"""The networks that the learners train."""
