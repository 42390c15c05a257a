"""The parts of the page Your table: the file, its reading, and the results."""
