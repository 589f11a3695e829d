#!/usr/bin/env bash
# Uses Winnow as a stranger would, with the checkout hidden: first from the archive, and then from a
# git URL of the last commit, through FetchContent. That is a whole new build, so CI leaves this out.
#
#   check-distribution.sh FOLDER    FOLDER must not exist, and must lie outside the checkout
#
# It needs unshare, git, cmake, make, g++, python3 with venv, and what `./dev` needs.
set -euo pipefail

# check_winnow NAME PREFIX EXAMPLES PYTHON_PACKAGE
check_winnow() (
  local prefix=$2 examples=$3
  mkdir "$1" && cd "$1"
  export PATH=$prefix/bin:$PATH WINNOW_CACHE=$PWD/cache

  winnow run "$examples/quickstart.wn"
  test -s out/report.html

  # Between them, these load every module but MPI's.
  winnow build "$examples/tree_embedding.wn"
  printf 'src,dst\na,b\na,c\nc,d\n' >edges.csv
  env -i ./tree_embedding --edges edges.csv
  winnow run "$examples/hyperbolic_mds.wn" --edges edges.csv
  echo 'require read_table("edges.csv").src matches /^[ac]$/, "no match"' >patterns.wn
  winnow run patterns.wn

  winnow lib "$examples/embedding/noisy_loss.wn"
  g++ -std=c++20 -Inoisy_loss "$examples/embedding/trainer.cpp" noisy_loss/libnoisy_loss.a -o by-hand
  ./by-hand
  cmake -S "$examples/embedding" -B embedding -DCMAKE_PREFIX_PATH="$prefix"
  cmake --build embedding
  embedding/trainer

  python3 -m venv venv
  venv/bin/pip install --quiet "$4"
  venv/bin/python - "$examples/embedding/noisy_loss.wn" <<'END'
import sys, numpy as np, winnow
loss = winnow.compile(sys.argv[1]).step(np.zeros((2, 4), "f"), np.arange(2), 0.4, epoch=0).loss
assert np.isclose(loss, np.log(4))
votes = np.array([[0, 0, 1], [1, 1, -1]] * 10)
assert list(winnow.LabelModel(2, "majority_vote(votes)").fit(votes).predict(votes[:2])) == [0, 1]
END
  echo "== Winnow works from the $1."
)

check_archive() {
  mkdir unpacked && tar --extract --file winnow-*.tar.gz --directory unpacked --strip-components=1
  local prefix=$PWD/unpacked
  check_winnow archive "$prefix" "$prefix/share/winnow/examples" "$prefix/share/winnow/python"
}

check_clone() {
  mkdir project
  cat >project/CMakeLists.txt <<'END'
cmake_minimum_required(VERSION 3.21)
project(Fetching CXX)
include(FetchContent)
FetchContent_Declare(Winnow GIT_REPOSITORY "${URL}" GIT_TAG main)
FetchContent_MakeAvailable(Winnow)
add_subdirectory("${winnow_SOURCE_DIR}/examples/embedding" embedding)
END
  # Lets a later check, in another folder, reuse this one's objects.
  CCACHE_BASEDIR=$PWD cmake -S project -B project/build -DURL="file://$PWD/winnow.git"
  cmake --build project/build
  project/build/embedding/trainer
  local clone=$PWD/project/build/_deps/winnow-src
  check_winnow clone "$clone/build" "$clone/examples" "$clone/runtime/python"
}

if (($# != 1)) || [[ $1 == -* ]]; then
  sed -n '2,7s/^# \?//p' "${BASH_SOURCE[0]}" >&2
  exit 2
fi
root=$(realpath "$(dirname "${BASH_SOURCE[0]}")/../..")
mkdir "$1" && cd "$1"
"$root/dev" package
cp "$root"/build/winnow-*.tar.gz .
git clone --quiet --bare "$root" winnow.git

# Only the processes of this namespace see the empty folder that covers the checkout.
export -f check_winnow check_archive check_clone
# shellcheck disable=SC2016
unshare --mount --map-root-user bash -euo pipefail -c \
  'mount -t tmpfs hidden "$0"; check_archive; check_clone' "$root"
