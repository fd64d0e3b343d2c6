#!/bin/sh
# floor.sh N: the least git work for N tasks that are written in one folder and tested in another.
# It has no journal, sandbox, merge or proof.
set -eu
tasks=${1:?usage: floor.sh N}
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT

export GIT_DIR="$scratch/objects.git"
git init --quiet --bare
printf '[user]\nname = Floor\nemail = floor@example.com\n' >>"$GIT_DIR/config"
mkdir "$scratch/writing" "$scratch/testing"

# Makes a folder hold exactly the tip, and works there from now on.
move_to() {
    export GIT_WORK_TREE="$scratch/$1" GIT_INDEX_FILE="$scratch/index-of-$1"
    cd "$GIT_WORK_TREE"
    git read-tree --reset -u "$tip"
    git clean --quiet --force -d -x
}

empty=$(git mktree </dev/null)
tip=$(git commit-tree "$empty" -m Start)
number=0
while [ $((number += 1)) -le "$tasks" ]; do
    move_to writing
    sh -c "echo done >t$number.txt"
    git add --all
    tree=$(git write-tree)
    tip=$(git commit-tree "$tree" -p "$tip" -m "Task $number")
    move_to testing
    sh -c true
    git update-ref refs/heads/landed "$tip"
done
