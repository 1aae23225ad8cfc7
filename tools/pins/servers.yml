# The back ends, the peers and the load generator. `./dev test` installs them into .dev/servers.
channels:
  - conda-forge
dependencies:
  - minio-server=2025.01.20.14.49.07
  - nginx=1.31.1
  - postgresql=18.6
  - seaweedfs=4.18
  - wrk=4.2.0
