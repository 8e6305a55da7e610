"""The class folder: a standard nbgrader course, with its lessons, students, deadlines and gradebook."""
