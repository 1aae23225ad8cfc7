# Installs tools and clients into .dev/. Sourced by ./dev, which defines $root and die.
#
#   toolchain         the compiler and the server's libraries   environment.yml
#   runtime           Python, Java, Maven and uv                tools/pins/runtime.yml
#   spark             the older Python and Java, for Spark      tools/pins/spark.yml
#   clang             clang-format, clang-tidy and libFuzzer    tools/pins/clang.yml
#   node, console     Node.js, and the web console as built     tools/pins/node.yml, console/
#   servers           back ends, peers and the load generator   tools/pins/servers.yml
#   venv, spark-*     Python packages                           pyproject.toml
#   classpath-*/list  jars, as a Java class path                tools/pins/pom.xml

mkdir -p "$root/.dev"
dev=$(realpath "$root/.dev")
rattler_version=0.30.2

# ensure NAME PINS COMMAND...
# Runs COMMAND to bring .dev/NAME up to date, unless it last succeeded with the same contents of the file PINS.
# Folders are updated in place, under a lock, so that several work trees can share one .dev.
ensure() {
  local name=$1 stamp=$dev/$1/.stamp hash
  hash=$(sha256sum <"$2")
  shift 2
  (
    flock 9
    [[ -f $stamp && $(<"$stamp") == "$hash" ]] && exit
    rm -f "$stamp"
    "$@" >&2 9>&-
    echo "$hash" >"$stamp"
  ) 9>"$dev/$name.lock"
}

# conda_install NAME PINS
conda_install() {
  local prefix=$dev/$1 pins pin missing=() tool verb=create
  mapfile -t pins < <(sed -n 's/^ *- \([^ ]*=[^ ]*\).*/\1/p' "$2")
  [[ $(uname -m) == aarch64 ]] && pins=("${pins[@]/linux-64/linux-aarch64}")
  for pin in "${pins[@]}"; do
    compgen -G "$prefix/conda-meta/${pin/=/-}-*.json" >/dev/null || missing+=("$pin")
  done
  ((${#missing[@]})) || return 0

  echo "dev: installing ${missing[*]} into .dev/$1"
  export CONDA_PKGS_DIRS=$dev/cache/conda MAMBA_ROOT_PREFIX=$dev/cache/mamba
  export CONDA_REGISTER_ENVS=false MAMBA_REGISTER_ENVS=false
  [[ -d $prefix/conda-meta ]] && verb=install
  for tool in micromamba mamba conda; do
    if type -P "$tool" >/dev/null; then
      "$tool" "$verb" --yes --prefix "$prefix" --override-channels --channel conda-forge "${pins[@]}"
      return
    fi
  done
  python3 -m pip --version &>/dev/null ||
    die "setting up takes micromamba, mamba, conda, or Python 3 with pip (Debian and Ubuntu: apt install python3-pip)."
  python3 -m pip install --quiet --no-cache-dir --upgrade --target "$dev/rattler" "py-rattler==$rattler_version"
  PYTHONPATH=$dev/rattler python3 "$root/tools/rattler_install.py" "$prefix" "$dev/cache/rattler" "${pins[@]}"
}

# pip_install NAME GROUP RUNTIME
pip_install() {
  export UV_CACHE_DIR=$dev/cache/uv UV_SYSTEM_CERTS=1
  if [[ ! $dev/$1/bin/python -ef $dev/$3/bin/python || ! -d $dev/$1/lib/$(basename "$(realpath "$dev/$3/bin/python")") ]]; then
    echo "dev: installing Python packages into .dev/$1"
    "$dev/runtime/bin/uv" venv --quiet --clear --force --python "$dev/$3/bin/python" "$dev/$1"
  fi
  "$dev/runtime/bin/uv" pip install --quiet --python "$dev/$1/bin/python" --group "$root/pyproject.toml:$2"
}

# maven_install PROFILE
maven_install() {
  local folder=$dev/classpath-$1 trust=/etc/ssl/certs/java/cacerts options=${MAVEN_OPTS:-}
  echo "dev: fetching the jars for $1"
  # conda-forge's Java has its own list of authorities, which lacks any that this machine's owner has added.
  [[ -f $trust ]] && options="-Djavax.net.ssl.trustStore=$trust $options"
  JAVA_HOME=$dev/runtime/lib/jvm MAVEN_OPTS="-XX:TieredStopAtLevel=1 $options" "$dev/runtime/bin/mvn" --batch-mode --quiet \
    --file "$root/tools/pins/pom.xml" --activate-profiles "$1" -Dmaven.repo.local="$dev/cache/maven" \
    dependency:build-classpath -Dmdep.outputFile="$folder/list"
}

install_conda() { ensure "$1" "$root/$2" conda_install "$1" "$root/$2"; }

npm_in_console() { PATH=$dev/node/bin:$PATH npm_config_cache=$dev/cache/npm npm --prefix "$root/console" --silent "$@"; }

install_node_modules() {
  install_conda node tools/pins/node.yml
  cmp -s "$root/console/package-lock.json" "$root/console/node_modules/.installed" && return
  echo "dev: installing the console's packages" >&2
  npm_in_console ci --ignore-scripts --loglevel=error >&2
  cp "$root/console/package-lock.json" "$root/console/node_modules/.installed"
}

build_console() {
  install_node_modules
  npm_in_console run build -- --outDir "$dev/console"
}

install_toolchain() {
  install_conda toolchain environment.yml
  ensure console <(cd "$root/console" && find . -name node_modules -prune -o -type f -print0 | sort -z | xargs -0 cat) \
    build_console
}

# Only the system's own packages have one.
install_chromium() {
  [[ $(type -P chromium chromium-browser) ]] && return
  local sudo=()
  ((EUID == 0)) || sudo=(sudo)
  echo "dev: installing Chromium, for the console's tests" >&2
  if type -P apt-get >/dev/null; then
    "${sudo[@]}" sh -c 'apt-get update -qq && DEBIAN_FRONTEND=noninteractive apt-get install -qq -y --no-install-recommends chromium' >/dev/null
  elif type -P dnf >/dev/null; then
    "${sudo[@]}" dnf install -q -y chromium
  else
    die "the console's tests need chromium on the PATH."
  fi
}

install_clang() { install_conda clang tools/pins/clang.yml; }

# install_python NAME GROUP [RUNTIME]
install_python() {
  install_conda runtime tools/pins/runtime.yml
  ensure "$1" "$root/pyproject.toml" pip_install "$1" "$2" "${3:-runtime}"
}

install_jars() { ensure "classpath-$1" "$root/tools/pins/pom.xml" maven_install "$1"; }

install_spark() {
  install_conda spark tools/pins/spark.yml
  install_python "spark-$1" "spark-${1/./-}" spark
  install_jars "spark-$1"
}

install_clients() {
  install_python venv test
  install_conda servers tools/pins/servers.yml
  install_chromium
  install_spark 3.5
  install_spark 4.1
  install_jars s3a
  install_jars kit
  install_jars iceberg
  install_jars kafka
  install_jars kafka-sink
}

install_linters() {
  install_toolchain
  install_node_modules
  install_clang
  install_python venv test
}
