#!/bin/sh
# on_gpu.sh DIRECTORY: runs the examples that the tests left in GPU_PROGRAMS. It needs only a driver,
# so the machine with the GPU does not need the old toolkits.
status=0
for expected in "${1:?usage: on_gpu.sh DIRECTORY}"/*.expected; do
    program=${expected%.expected}
    if printed=$("$program") && [ "$printed" = "$(cat "$expected")" ]; then
        echo "ok     $program"
    else
        printf 'FAILED %s\n  printed:  %s\n  expected: %s\n' "$program" "$printed" "$(cat "$expected")"
        status=1
    fi
done
exit $status
