"""A network's run: its frames, the pictures of what it has learned, its charts, and backpropagation in numbers."""
