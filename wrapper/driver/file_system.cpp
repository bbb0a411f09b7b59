#include "file_system.h"

#include "../facts/text.h"

#include <llvm/Support/MemoryBuffer.h>

using namespace llvm;

namespace hipcheck {
namespace {

class ObservedFile : public vfs::File {
public:
  ObservedFile(const hc_job& job, std::string path, std::unique_ptr<vfs::File> file)
      : job(job), path(std::move(path)), file(std::move(file)) {}

  ErrorOr<vfs::Status> status() override { return file->status(); }
  ErrorOr<std::string> getName() override { return file->getName(); }
  std::error_code close() override { return file->close(); }

  // Read, not mapped: what is reported has to be what is parsed, even if the file changes.
  ErrorOr<std::unique_ptr<MemoryBuffer>> getBuffer(const Twine& name, int64_t size, bool terminated, bool) override {
    auto buffer = file->getBuffer(name, size, terminated, /*IsVolatile=*/true);
    if (!buffer) return buffer;
    StringRef contents = (*buffer)->getBuffer();
    job.observe(job.context, HC_CONTENTS, text(path), text(contents));
    // Having been read, they are this process's own memory.
    job.respell(job.context, text(path), const_cast<char*>(contents.data()), contents.size());
    return buffer;
  }

private:
  const hc_job& job;
  std::string path;
  std::unique_ptr<vfs::File> file;
};

class ObservedFileSystem : public vfs::ProxyFileSystem {
public:
  explicit ObservedFileSystem(const hc_job& job) : ProxyFileSystem(vfs::getRealFileSystem()), job(job) {}

  ErrorOr<vfs::Status> status(const Twine& path) override {
    ErrorOr<vfs::Status> found = ProxyFileSystem::status(path);
    observe(!found ? HC_MISSING : found->isDirectory() ? HC_FOLDER : HC_FILE, path);
    return found;
  }

  bool exists(const Twine& path) override { return bool(status(path)); }

  ErrorOr<std::unique_ptr<vfs::File>> openFileForRead(const Twine& path) override {
    if (path.str() == view(job.precompiled)) return ProxyFileSystem::openFileForRead(path);
    ErrorOr<vfs::Status> found = status(path);
    if (!found) return found.getError();
    // A pipe or a device could be read for ever.
    if (!found->isRegularFile() && !found->isDirectory()) return std::make_error_code(std::errc::invalid_argument);
    auto file = ProxyFileSystem::openFileForRead(path);
    if (!file) return file;
    return std::make_unique<ObservedFile>(job, path.str(), std::move(*file));
  }

  vfs::directory_iterator dir_begin(const Twine& path, std::error_code& error) override {
    observe(HC_LISTING, path);
    return ProxyFileSystem::dir_begin(path, error);
  }

private:
  void observe(hc_observation observation, const Twine& path) {
    std::string name = path.str();
    if (name != view(job.precompiled)) job.observe(job.context, observation, text(name), {});
  }

  const hc_job& job;
};

} // namespace

IntrusiveRefCntPtr<vfs::FileSystem> fileSystemOf(const hc_job& job) {
  auto layers = makeIntrusiveRefCnt<vfs::OverlayFileSystem>(makeIntrusiveRefCnt<ObservedFileSystem>(job));
  auto memory = makeIntrusiveRefCnt<vfs::InMemoryFileSystem>();
  for (ArrayRef<hc_text> rest = view(job.virtual_files); !rest.empty(); rest = rest.drop_front(2))
    memory->addFile(view(rest[0]), 0, MemoryBuffer::getMemBufferCopy(view(rest[1]), view(rest[0])));
  layers->pushOverlay(memory);
  return layers;
}

} // namespace hipcheck
