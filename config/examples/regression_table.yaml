# A robust fit to your own table: snakemake --cores 2 --configfile config/examples/regression_table.yaml
# The rows are simulated: minutes = 12 + 2.5 distance + 4 stops + 0 weight + noise, and a fifth are far too high.
experiments:
  deliveries:
    kind: robust_table
    file: config/examples/deliveries.csv
    target: minutes
    drop: [order]
