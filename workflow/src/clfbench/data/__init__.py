"""From a table to a checked data set."""
