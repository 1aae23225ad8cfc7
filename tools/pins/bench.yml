# The load generator. `./dev bench` installs it into .dev/bench.
channels:
  - conda-forge
dependencies:
  - wrk=4.2.0
