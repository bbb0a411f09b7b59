// The real file system with the job's virtual files laid over it. The job hears of everything asked of the real one.
#pragma once

#include "../hipcheck.h"

#include <llvm/Support/VirtualFileSystem.h>

namespace hipcheck {

llvm::IntrusiveRefCntPtr<llvm::vfs::FileSystem> fileSystemOf(const hc_job& job);

} // namespace hipcheck
