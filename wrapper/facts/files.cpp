#include "files.h"

#include <llvm/Support/Path.h>
#include <llvm/Support/VirtualFileSystem.h>
#include <llvm/Support/xxhash.h>

using namespace clang;

namespace hipcheck {

Files::Files(const SourceManager& sources, const HeaderSearch& search, hc_texts libraryPrefixes) : sources(sources) {
  for (const DirectoryLookup& folder : search.search_dir_range()) {
    std::string path = realPath(folder.getName()) + "/";
    searchFolders.emplace_back(path, folder.isSystemHeaderDirectory());
    if (folder.isSystemHeaderDirectory()) continue;
    for (hc_text prefix : view(libraryPrefixes))
      if (std::string library = path + view(prefix).str(); !holdsSources(library))
        searchFolders.emplace_back(library, true);
  }
  // The innermost folder decides.
  llvm::stable_sort(searchFolders, [](auto& left, auto& right) { return left.first.size() > right.first.size(); });
}

// The `test/rocprim/` of a project is no copy of that library.
bool Files::holdsSources(StringRef folder) const {
  llvm::vfs::FileSystem& system = sources.getFileManager().getVirtualFileSystem();
  if (!system.exists(folder)) return false;
  std::error_code error;
  for (llvm::vfs::directory_iterator entry = system.dir_begin(folder, error), end; !error && entry != end;
       entry.increment(error))
    if (llvm::is_contained({".cu", ".hip", ".cpp", ".cc", ".cxx"}, llvm::sys::path::extension(entry->path())))
      return true;
  return false;
}

std::string Files::realPath(StringRef path) const {
  SmallString<256> real;
  return sources.getFileManager().getVirtualFileSystem().getRealPath(path, real) ? path.str() : real.str().str();
}

unsigned Files::number(FileEntryRef entry) {
  auto [known, isNew] = byEntry.try_emplace(&entry.getFileEntry(), files.size());
  if (isNew) {
    std::string path = realPath(entry.getName());
    auto folder = llvm::find_if(searchFolders, [&](auto& folder) { return StringRef(path).starts_with(folder.first); });
    bool isMain = sources.getFileEntryForID(sources.getMainFileID()) == &entry.getFileEntry();
    files.push_back({path, !isMain && folder != searchFolders.end() && folder->second, llvm::xxh3_64bits(path)});
  }
  return known->second;
}

unsigned Files::number(FileID id) {
  if (id.isInvalid()) return 0;
  auto [known, isNew] = byId.try_emplace(id, 0);
  if (isNew)
    if (OptionalFileEntryRef entry = sources.getFileEntryRefForID(id)) known->second = number(*entry);
  return known->second;
}

unsigned Files::number(SourceLocation location) { return number(sources.getFileID(sources.getFileLoc(location))); }

hc_location Files::locate(SourceLocation location) {
  if (location.isInvalid()) return {};
  auto [id, offset] = sources.getDecomposedLoc(sources.getFileLoc(location));
  return {number(id), offset};
}

void Files::locate(Json& json, StringRef name, SourceLocation location) {
  hc_location located = locate(location);
  json.attributeArray(name, [&] {
    json.value(located.file);
    json.value(located.offset);
  });
}

uint64_t Files::hash(SourceLocation location) {
  uint64_t hash = 0;
  auto add = [&](SourceLocation spelling) {
    auto [id, offset] = sources.getDecomposedLoc(spelling);
    if (unsigned file = number(id)) hash = mix(mix(hash, files[file].hash), offset);
  };
  while (location.isMacroID()) {
    // The macro that takes an argument may be defined anew for each side, so it is left out.
    if (sources.isMacroArgExpansion(location)) {
      location = sources.getImmediateSpellingLoc(location);
    } else {
      add(sources.getSpellingLoc(location));
      location = sources.getImmediateExpansionRange(location).getBegin();
    }
  }
  add(location);
  return hash;
}

void Files::writeNew(Json& json) {
  objects(json, "files", ArrayRef(files).drop_front(written), [&](const File& file) {
    json.attribute("path", StringRef(file.path));
    flag(json, "system", file.system);
  });
  written = files.size();
}

} // namespace hipcheck
