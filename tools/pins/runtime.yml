# What the tests and their clients run on, but for Spark. `./dev test` installs it into .dev/runtime.
channels:
  - conda-forge
dependencies:
  - python=3.14.8
  - openjdk=25.0.2
  - maven=3.9.16
  - uv=0.12.21
