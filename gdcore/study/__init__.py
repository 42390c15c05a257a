"""Looking into finished runs: their landscape, their steps, what went wrong, and how to take them away."""
