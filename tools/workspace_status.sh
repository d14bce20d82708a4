#!/bin/sh
# Tells Bazel which commit it is building, for the records of a run.
echo "STABLE_ESMARK_COMMIT $(git describe --always --dirty --abbrev=40 --exclude='*' 2>/dev/null || echo unknown)"
