"""Files: the user's inputs and outputs, and the runs and artifacts under the home folder."""
