"""The things that can be minimised: a model on data, a typed formula, or any function."""
