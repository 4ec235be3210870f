"""What a claim is, and how evidence becomes a verdict."""
