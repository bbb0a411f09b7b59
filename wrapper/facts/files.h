// Numbers the files of a unit, and writes locations in them.
#pragma once

#include "text.h"

#include <clang/Basic/SourceManager.h>
#include <clang/Lex/HeaderSearch.h>

namespace hipcheck {

class Files {
public:
  // Number 0 stands for text that is in no file.
  struct File {
    std::string path;
    // Decided by the folder, since `#pragma GCC system_header` spreads to whatever such a header includes.
    bool system = true;
    uint64_t hash = 0;
  };

  Files(const clang::SourceManager& sources, const clang::HeaderSearch& search, hc_texts libraryPrefixes);

  unsigned number(clang::FileEntryRef entry);
  unsigned number(clang::FileID id);
  unsigned number(clang::SourceLocation location);
  const File& operator[](unsigned number) const { return files[number]; }
  bool isSystem(clang::SourceLocation location) { return files[number(location)].system; }

  hc_location locate(clang::SourceLocation location);
  void locate(Json& json, llvm::StringRef name, clang::SourceLocation location);
  // Equal in both passes for one token, and different for each expansion of a macro.
  uint64_t hash(clang::SourceLocation location);
  void writeNew(Json& json);

private:
  bool holdsSources(llvm::StringRef folder) const;
  std::string realPath(llvm::StringRef path) const;

  const clang::SourceManager& sources;
  std::vector<std::pair<std::string, bool>> searchFolders;
  std::vector<File> files{1};
  size_t written = 0;
  llvm::DenseMap<clang::FileID, unsigned> byId;
  llvm::DenseMap<const clang::FileEntry*, unsigned> byEntry;
};

inline uint64_t mix(uint64_t seed, uint64_t value) {
  uint64_t product = (seed ^ (seed >> 29) ^ 0x9e3779b97f4a7c15) * 0xbf58476d1ce4e5b9 + value;
  return (product ^ (product >> 32)) * 0x94d049bb133111eb;
}

} // namespace hipcheck
