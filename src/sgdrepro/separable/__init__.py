"""Nacson, Srebro and Soudry: SGD on Separable Data. Labels are folded into the points, xn ← yn xn."""
