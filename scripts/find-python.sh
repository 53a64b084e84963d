#!/bin/sh
# Prints a Python that has the modules that the tests and benchmarks need, or fails.
root=$(cd "$(dirname "$0")/.." && pwd)
for python in ${PYTHON:-} python3 /usr/bin/python3 "$root/build/python/bin/python3"; do
  if "$python" -c 'import numpy, scipy, h5py' 2>/dev/null; then
    echo "$python"
    exit 0
  fi
done
exit 1
