# What the tests' clients run on. `./dev test` installs it into .dev/runtime.
channels:
  - conda-forge
dependencies:
  - python=3.12.15
  - openjdk=17.0.18
  - maven=3.9.16
  - uv=0.12.21
