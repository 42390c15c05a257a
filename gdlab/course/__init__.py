"""Experiments and challenges: a few lines of data each, and answers that come from running them."""
