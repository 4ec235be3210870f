# The max margin of your own table, here a simulated one, and SGD's approach to it. Run it with --configfile.
experiments:
  seeds:
    kind: separable_table
    file: config/examples/seeds.csv
    target: variety
    standardize: true
    steps: 1e6
    curves:
      sgd: {vary: {step: [1, 10]}}
