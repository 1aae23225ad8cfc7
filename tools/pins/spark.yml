# Spark 3.5, which the guides name, runs on nothing newer. `./dev test` installs these into .dev/spark.
channels:
  - conda-forge
dependencies:
  - python=3.12.15
  - openjdk=17.0.18
