"""What `clutternet` and the collection of its training data share."""
