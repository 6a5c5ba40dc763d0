#!/usr/bin/env bash
# Start `transformers serve` where the provider `local` looks for it, run the given command, and stop the server.
# SERVE_OPTIONS goes to the server, for instance "--quantization bnb-8bit".
set -euo pipefail

healthy() {
    python -c 'import urllib.request as web; web.urlopen("http://127.0.0.1:8000/health", timeout=2)' 2> /dev/null
}

if healthy; then
    echo "A server is already running on port 8000. Stop it, or run the command without this script." >&2
    exit 1
fi
mkdir -p results
log=results/local-server.log
# The models' own 16-bit weights are twice as fast on a processor made for them, and far slower on any other.
dtype=$(grep -qsw avx512_bf16 /proc/cpuinfo && echo bfloat16 || echo float32)
# shellcheck disable=SC2086
transformers serve --host 127.0.0.1 --port 8000 --dtype "$dtype" --attn-implementation sdpa ${SERVE_OPTIONS:-} \
    > "$log" 2>&1 &
server=$!
trap 'kill "$server" 2> /dev/null && wait "$server" || true' EXIT
until healthy; do
    kill -0 "$server" 2> /dev/null || { cat "$log" >&2; exit 1; }
    sleep 1
done
"$@"
