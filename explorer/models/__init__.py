"""Users' models: their tables, their inputs and outputs, and directions on their features."""
