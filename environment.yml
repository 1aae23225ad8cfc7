# What it takes to build and run the server. `./dev` installs it into .dev/toolchain.
name: nilas
channels:
  - conda-forge
dependencies:
  - gxx_linux-64=16.2.0
  - sysroot_linux-64=2.28  # The oldest glibc that a package runs on.
  - cmake=4.4.4
  - ninja=1.13.2
  - lld=22.1.6
  - ccache=4.14
  - patchelf=0.19.2
  - aws-checksums=0.2.10
  - cli11=2.7.2
  - croaring=4.7.0
  - fmt=12.2.0
  - gtest=1.18.0
  - libarrow=25.0.0
  - libarrow-compute=25.0.0
  - libboost-devel=1.91.0
  - libcurl=8.23.0
  - libparquet=25.0.0
  - libpq=18.6
  - libsqlite=3.54.1
  - libthrift=0.22.0
  - openssl=3.6.5
  - prometheus-cpp=1.3.0
  - pugixml=1.15
  - snappy=1.2.2
  - thrift-compiler=0.22.0
  - zlib=1.3.2
  - zstd=1.5.7
