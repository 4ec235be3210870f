"""What readers receive: figures, the report and the bundle."""
