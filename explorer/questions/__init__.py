"""The questions that one can ask about a function, with their results and their sentences."""
