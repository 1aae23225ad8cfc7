# The load generator and the peers. `./dev bench` installs them into .dev/bench.
channels:
  - conda-forge
dependencies:
  - minio-server=2025.01.20.14.49.07
  - seaweedfs=4.18
  - wrk=4.2.0
