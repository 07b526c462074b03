"""Planning, the safety gate, the pick, and the trial with its log."""
