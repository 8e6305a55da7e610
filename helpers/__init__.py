"""Data and plots for the lessons. Nothing here knows about grading or gives an answer away."""
