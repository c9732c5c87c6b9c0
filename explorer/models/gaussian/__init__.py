"""The Gaussian view: a model as a function of Gaussian points, for the paper's questions."""
