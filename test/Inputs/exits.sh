# exits.sh STATUS COMMAND...: succeeds only if the command exits with STATUS.
"${@:2}"
status=$?
((status == $1)) || { echo "expected exit status $1, but got $status" >&2 && exit 1; }
