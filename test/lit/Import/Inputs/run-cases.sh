# run-cases.sh FOLDER COMMAND...: checks each file with the arguments of its
# CASE line.
set -e
folder=$1
shift
for file in "$folder"/*.mlir; do
  read -ra arguments < <(sed -n 's|^// CASE: ||p' "$file")
  "$@" "$file" --check -- "${arguments[@]}"
done
