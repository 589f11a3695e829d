#!/usr/bin/env bash
# Checks and times Winnow on this machine's GPU. It needs Python 3.10, NumPy and PyTorch, or later.
#
#   ./run [--small]        everything; --small takes the smallest sizes and the shortest runs
#   ./run check [ARGS]     the checks; ARGS go to pytest, as in `-k "not sanitizer"`
#   ./run bench [ARGS]     the benchmarks; see --help
#
# PYTHON names the interpreter.
set -uo pipefail
cd "$(dirname "${BASH_SOURCE[0]}")" || exit

python=${PYTHON:-python3}
if [[ ! -d compiled ]]; then
  "$python" -W ignore -m tarfile --extract compiled.tar.xz unpacking || exit
  mv unpacking compiled
fi

export PYTHONPATH=$PWD/packages${PYTHONPATH:+:$PYTHONPATH}
export PYTEST_DISABLE_PLUGIN_AUTOLOAD=1
gpu=--gpu=$(<target)

check() { "$python" -m pytest -v -ra --tb=short "$gpu" test/gpu "$@"; }
bench() { "$python" test/gpu/bench.py "$gpu" "$@"; }

case ${1:-} in
check | bench) "$@" ;;
"" | --small)
  check "$@"
  status=$?
  bench "$@" && exit "$status"
  ;;
*)
  sed -n '2,8s/^# \?//p' run >&2
  exit 2
  ;;
esac
