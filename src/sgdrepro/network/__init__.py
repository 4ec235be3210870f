"""The separable paper's deep-network experiment: its Figure 1 and Table 1."""
