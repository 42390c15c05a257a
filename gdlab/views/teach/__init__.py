"""The three parts of the Teach page: the classes, the training, and the model in use."""
