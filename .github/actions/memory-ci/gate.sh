#!/usr/bin/env bash
# The action's first step: runs the gate of this revision on the INPUT_* variables, and ends with
# its exit code. Written for Bash 3.2, which macOS ships.
set -euo pipefail

# The upload reads its paths as patterns, so it is given this folder and never the caller's.
kept=$(mktemp -d "$RUNNER_TEMP/memory-ci.XXXXXX")
output=${INPUT_OUTPUT:-$kept}

# GitHub passes an input that was left out as an empty one, even if it is required.
flags=("--output=$output")
flag() {
    if [ -n "$2" ]; then flags+=("--$1=$2"); fi
}
flag binary "$INPUT_BINARY"
flag binary-sha256 "$INPUT_BINARY_SHA256"
flag policy "$INPUT_POLICY"
flag policy-sha256 "$INPUT_POLICY_SHA256"
flag repo "$INPUT_REPO"
flag base "$INPUT_BASE"
flag head "$INPUT_HEAD"
flag base-revision "$INPUT_BASE_REVISION"
flag head-revision "$INPUT_HEAD_REVISION"
flag base-evidence "$INPUT_BASE_EVIDENCE"
flag head-evidence "$INPUT_HEAD_EVIDENCE"
flag now "$INPUT_NOW"
while read -r fingerprint; do
    flag accept "$fingerprint"
done <<<"${INPUT_ACCEPT//[[:space:],]/$'\n'}"

no_verdict() {
    printf '## Memory CI: no verdict\n\nThe gate could not run. The log of this step says why.\n' \
        >>"$GITHUB_STEP_SUMMARY"
    exit $((status == 0 ? 4 : status))
}

status=0
python3 -I "$GITHUB_ACTION_PATH/../../../scripts/memory-ci.py" "${flags[@]}" || status=$?

# After any other exit code, what lies in the output directory may be an earlier run's.
case $status in
0) decision=pass ;;
1 | 3 | 4 | 129 | 130 | 143) decision=deny ;;
*) no_verdict ;;
esac
if [ "$output" != "$kept" ]; then
    cp -- "$output/report.json" "$output/comment.md" "$kept" || no_verdict
fi
cat "$kept/comment.md" >>"$GITHUB_STEP_SUMMARY" || no_verdict
printf '%s\n' "decision=$decision" "report=$kept/report.json" "comment=$kept/comment.md" \
    >>"$GITHUB_OUTPUT"
exit "$status"
