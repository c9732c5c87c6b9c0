"""What a user can do with the panels. Each module is one tool."""
