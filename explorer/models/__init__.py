"""Users' models: calling them, reading their answers, `explain`, and the Gaussian view."""
