"""What jobs run. A step takes plain parameters and loaded inputs, and returns what is stored."""
