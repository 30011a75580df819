"""What outlives a process: checkpoints, the run store, and the hashes and writes they need."""
