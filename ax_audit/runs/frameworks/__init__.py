"""The runs of agent frameworks: how each is set up, and what its graph is made of."""
