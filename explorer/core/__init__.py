"""What every other layer shares: checks, the one oracle, the one run, and how results display."""
