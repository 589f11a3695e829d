# Prints what `winnow check` says of each spec in this folder. Each must be refused with status 1.
for spec in *.wn; do
  winnow check "$spec" 2>&1
  (($? == 1)) || exit 1
done
