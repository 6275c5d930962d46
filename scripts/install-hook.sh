#!/bin/sh
# Usage, from the project's root: install-hook.sh
#
# Installs the pre-push hook in this repository. It never replaces a file that it did not write.
set -eu

# Git tells a hook where the repository is. The tests make repositories of their own.
# shellcheck disable=SC2016
hook='#!/bin/sh
unset $(git rev-parse --local-env-vars)
exec make pre-push'

refuse() {
    printf 'error: %s\n  Have that hook run "make pre-push".\n' "$1" >&2
    exit 1
}

folder=$(git rev-parse --git-path hooks)
path=$folder/pre-push
if [ -f "$path" ] && [ ! -h "$path" ] && [ "$(cat "$path")" = "$hook" ]; then
    : # Ours.
elif [ -e "$path" ] || [ -h "$path" ]; then
    refuse "$path exists, and was left as it is."
elif git config core.hooksPath >/dev/null; then
    refuse "core.hooksPath is set, so other repositories may share $path. Nothing was installed."
else
    mkdir -p "$folder"
    printf '%s\n' "$hook" >"$path"
fi
chmod +x "$path"
echo "$path runs \"make pre-push\"."
