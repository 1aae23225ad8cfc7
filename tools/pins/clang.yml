# The C++ formatter and linter. `./dev lint` installs them into .dev/clang.
channels:
  - conda-forge
dependencies:
  - clang-tools=22.1.0
  - clang-22=22.1.0
