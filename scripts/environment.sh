# shellcheck shell=bash disable=SC2034
# What the scripts share. Sourced from the top of the repository.

# A Rust that rustup has just installed is not yet on the caller's PATH.
PATH=${CARGO_HOME:-$HOME/.cargo}/bin:$PATH
default_release=$(cat llvm-version.txt)
target=${CARGO_TARGET_DIR:-$PWD/target}
rllc=$target/release/rllc

failed_steps=()

# Runs a command. If it fails, the later steps still run and `finish` reports it.
step() {
  echo "== $*"
  "$@" || failed_steps+=("$*")
}

finish() {
  [ ${#failed_steps[@]} = 0 ] && exit
  printf 'FAILED: %s\n' "${failed_steps[@]}" >&2
  exit 1
}
