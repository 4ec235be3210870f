# The same experiments and rules at small sizes, published into out/quick/.
# With so little evidence, many verdicts become inconclusive.
style: {dpi: 90}

experiments:
  robust_convergence: {d: 20, n: 2e4, replications: 3, panels: {ill_conditioned: {replications: 3}}}
  robust_breakdown:
    d: 10
    n: 2000
    replications: 2
    tuning_replications: 1
    panels:
      breakdown:
        vary: {eta: [0.8, 0.9, 0.96]}
      recovered:
        replications: 2
        vary: {eta: [0.8, 0.9, 0.96]}
      retuned: null
  robust_landscape: {n: 2e4}
  robust_bounds:
    n: 300
    replications: 40
    search: 0
    panels: {d: null, conditioning: {replications: 40}}
  robust_scaling:
    n: 1e4
    replications: 8
    panels:
      steps: {n: 2e4, replications: 8}
      large: null
      skewed: null
      outlier_share: {replications: 8}
      dimension:
        replications: 8
        vary: {d: [3, 10]}
  robust_coverage:
    replications: 30
    panels: {lognormal: {replications: 30}, group: {replications: 30}, rounded: {replications: 30}}
  robust_limits: {n: 1e4, replications: 8}

  separable_dynamics: {steps: 2e4, replications: 2}
  separable_rates: {steps: 1e5, replications: 3}
  separable_steps: {steps: 3e3, replications: 2}
  separable_losses: {steps: 3e4, replications: 2}
  separable_sampling: {steps: 3e4, replications: 2}
  separable_lemmas: {steps: 2e4}
  separable_validation: {steps: 3e4, replications: 3}
  separable_random: {steps: 2e4, replications: 2}
  separable_digits: {steps: 1e4, replications: 2}
  separable_real: {steps: 3e4, replications: 2}

  network_training: {epochs: 200, train_size: 500}
