#!/usr/bin/env bash
# Adds the results in a folder to the branch BRANCH of `origin`, under NAME, and leaves
# that branch checked out in a folder of its own name.
#
#   tools/keep_history.sh RESULTS BRANCH NAME
set -euo pipefail
results=$1 branch=$2 name=$3
git=(git -c user.name=esmark -c user.email=)

newest() {
  git fetch --quiet --depth=1 origin "refs/heads/$branch"
  git rev-parse FETCH_HEAD
}

if [[ -n $(git ls-remote origin "refs/heads/$branch") ]]; then
  start=$(newest)
else
  start=$("${git[@]}" commit-tree -m "Start the history" "$(git mktree </dev/null)")
fi
git worktree add --quiet --detach "$branch" "$start"

# The evidence and the pages are large, and a dashboard needs neither.
for result in "$results"/*/result.json; do
  folder=$branch/$name-$(basename "$(dirname "$result")")
  mkdir "$folder"
  cp "$result" "$folder"
done
git -C "$branch" add .
"${git[@]}" -C "$branch" commit --quiet -m "Add the results of $name"

# Another job may push first. Its folders have other names, so a rebase cannot conflict.
for attempt in {1..20}; do
  git -C "$branch" push --quiet origin "HEAD:refs/heads/$branch" && exit
  sleep "0.$RANDOM"
  echo "keep_history.sh: push $attempt failed; trying again on the newest history" >&2
  "${git[@]}" -C "$branch" rebase --quiet --onto "$(newest)" HEAD^
done
exit 1
