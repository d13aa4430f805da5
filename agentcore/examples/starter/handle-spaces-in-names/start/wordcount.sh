#!/bin/sh
# Print the words in each chapter, then the total. Headings do not count.

if [ $# -ne 1 ]; then
    echo "usage: wordcount.sh FOLDER" >&2
    exit 2
fi

total=0
for chapter in $1/*.md; do
    [ -f $chapter ] || continue
    words=$(awk '!/^#/ { n += NF } END { print n + 0 }' $chapter)
    printf '%s: %s\n' ${chapter##*/} $words
    total=$((total + words))
done
echo "total: $total"
