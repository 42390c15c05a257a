"""What can be said about a run: how it ended and why, its landscape, and its exports."""
