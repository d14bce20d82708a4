// Catches the descendants that left their process group, such as daemons. On
// systems other than Linux, nothing here has any effect.

#ifndef ESMARK_BASE_PROCESS_ORPHANS_H_
#define ESMARK_BASE_PROCESS_ORPHANS_H_

#include <sys/types.h>

#include <vector>

namespace esmark {

// Makes this process the parent of every descendant whose own parent dies.
void AdoptOrphans();

// Children that a shell started before it became this program by exec, such as
// the `tee` behind a redirection. They are not ours.
const std::vector<pid_t>& InheritedChildren();

// Kills and reaps all other children of this process, and theirs in turn. Call
// it only when no child is wanted.
void KillOrphans();

}  // namespace esmark

#endif  // ESMARK_BASE_PROCESS_ORPHANS_H_
