#!/bin/sh
# Archive the drawings. --full starts afresh; --incremental saves what has changed since.
set -eu
index=/srv/backup/drawings.index
if [ "$1" = --full ]; then
    rm -f "$index"
fi
tar --listed-incremental="$index" -czf "/srv/backup/drawings-$(date +%F-%H%M).tar.gz" /srv/drawings
