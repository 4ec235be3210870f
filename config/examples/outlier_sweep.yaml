# yaml-language-server: $schema=../schema.json
experiments:
  my_sweep:
    kind: robust_sweep
    d: 20
    n: 5e4
    outliers: [{gaussian: [0, 30], weight: 3}, {uniform: [5, 50]}]
    methods: {l1: {}, huber: {algorithm: huber, tau: 2}, torrent: {algorithm: torrent}}
    panels:
      share: {vary: {eta: [0, 0.2, 0.4, 0.6, 0.8]}}
