"""Pesme and Flammarion: Online Robust Regression via SGD on the ℓ1 loss."""
