// Catches the descendants that left their process group, such as daemons. On
// systems other than Linux, both functions do nothing.

#ifndef ESMARK_BASE_ORPHANS_H_
#define ESMARK_BASE_ORPHANS_H_

namespace esmark {

// Makes this process the parent of every descendant whose own parent dies.
void AdoptOrphans();

// Kills and reaps all children of this process, and theirs in turn. Call it
// only when no child is wanted.
void KillOrphans();

}  // namespace esmark

#endif  // ESMARK_BASE_ORPHANS_H_
