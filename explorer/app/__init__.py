"""The live explorer: ipywidgets for the controls, and one anywidget for all the panels."""
