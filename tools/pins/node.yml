# What builds and checks the web console. `./dev` installs it into .dev/node.
channels:
  - conda-forge
dependencies:
  - nodejs=26.10.0
