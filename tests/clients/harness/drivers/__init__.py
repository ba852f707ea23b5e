"""One driver for each agent. `base` has what they share."""
