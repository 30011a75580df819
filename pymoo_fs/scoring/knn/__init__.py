"""The exact k-NN kernel."""
