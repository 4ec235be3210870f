# conda env create -f environment.yml && conda activate sgdrepro
name: sgdrepro
channels:
  - conda-forge
  - nodefaults
dependencies:
  - python>=3.11,<3.14
  - pip
  - pip:  # Snakemake is not on conda-forge, and one lock serves both kinds of environment
      - -r requirements.lock
      - -e .
