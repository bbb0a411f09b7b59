// The host API that HIP and CUDA share. The includer declares the stream and event types, and defines
// `HIPCHECK_PREFIXED(Name)` and `HIPCHECK_DEVICE_PROPERTIES`.

// The short names may be the project's macros too.
#pragma push_macro("API")
#pragma push_macro("STATUS")
#pragma push_macro("STREAM")
#pragma push_macro("EVENT")
#pragma push_macro("KIND")
#define API HIPCHECK_PREFIXED

enum API(Error_t) {
  API(Success) = 0,
  API(ErrorInvalidValue) = 1,
  API(ErrorMemoryAllocation) = 2,
  API(ErrorInvalidConfiguration) = 9,
  API(ErrorInvalidSymbol) = 13,
  API(ErrorInvalidDevicePointer) = 17,
  API(ErrorNoDevice) = 100,
  API(ErrorInvalidDevice) = 101,
  API(ErrorNotReady) = 600,
  API(ErrorIllegalAddress) = 700,
  API(ErrorLaunchFailure) = 719,
  API(ErrorNotSupported) = 801,
  API(ErrorUnknown) = 999,
};

enum API(MemcpyKind) {
  API(MemcpyHostToHost),
  API(MemcpyHostToDevice),
  API(MemcpyDeviceToHost),
  API(MemcpyDeviceToDevice),
  API(MemcpyDefault),
};

enum {
  API(CpuDeviceId) = -1,
  API(StreamDefault) = 0,
  API(StreamNonBlocking) = 1,
  API(EventDefault) = 0,
  API(EventBlockingSync) = 1,
  API(EventDisableTiming) = 2,
  API(HostRegisterDefault) = 0,
  API(HostRegisterPortable) = 1,
  API(HostRegisterMapped) = 2,
  API(HostAllocDefault) = 0,
  API(HostAllocPortable) = 1,
  API(HostAllocMapped) = 2,
  API(HostAllocWriteCombined) = 4,
  API(MemAttachGlobal) = 1,
  API(MemAttachHost) = 2,
};

struct HIPCHECK_DEVICE_PROPERTIES {
  char name[256];
  size_t totalGlobalMem, sharedMemPerBlock, totalConstMem;
  int regsPerBlock, warpSize, maxThreadsPerBlock, maxThreadsDim[3], maxGridSize[3], clockRate, major, minor;
  int multiProcessorCount, maxThreadsPerMultiProcessor, memoryClockRate, memoryBusWidth, l2CacheSize;
  int integrated, canMapHostMemory, concurrentKernels, managedMemory, concurrentManagedAccess, pageableMemoryAccess;
  char gcnArchName[256];
};

#define STATUS API(Error_t)
#define STREAM API(Stream_t)
#define EVENT API(Event_t)
#define KIND API(MemcpyKind)

extern "C" {
STATUS API(GetLastError)();
STATUS API(PeekAtLastError)();
const char *API(GetErrorName)(STATUS error);
const char *API(GetErrorString)(STATUS error);

STATUS API(GetDeviceCount)(int *count);
STATUS API(GetDevice)(int *device);
STATUS API(SetDevice)(int device);
STATUS API(GetDeviceProperties)(HIPCHECK_DEVICE_PROPERTIES *properties, int device);
STATUS API(DeviceSynchronize)();
STATUS API(DeviceReset)();

STATUS API(StreamCreate)(STREAM *stream);
STATUS API(StreamCreateWithFlags)(STREAM *stream, unsigned flags);
STATUS API(StreamDestroy)(STREAM stream);
STATUS API(StreamQuery)(STREAM stream);
STATUS API(StreamSynchronize)(STREAM stream);
STATUS API(StreamWaitEvent)(STREAM stream, EVENT event, unsigned flags = 0);

STATUS API(EventCreate)(EVENT *event);
STATUS API(EventCreateWithFlags)(EVENT *event, unsigned flags);
STATUS API(EventDestroy)(EVENT event);
STATUS API(EventRecord)(EVENT event, STREAM stream = 0);
STATUS API(EventQuery)(EVENT event);
STATUS API(EventSynchronize)(EVENT event);
STATUS API(EventElapsedTime)(float *milliseconds, EVENT start, EVENT stop);

STATUS API(Malloc)(void **pointer, size_t size);
STATUS API(MallocAsync)(void **pointer, size_t size, STREAM stream);
STATUS API(MallocPitch)(void **pointer, size_t *pitch, size_t width, size_t height);
STATUS API(MallocManaged)(void **pointer, size_t size, unsigned flags = API(MemAttachGlobal));
STATUS API(MallocHost)(void **pointer, size_t size);
STATUS API(HostAlloc)(void **pointer, size_t size, unsigned flags);
STATUS API(HostRegister)(void *pointer, size_t size, unsigned flags);
STATUS API(HostUnregister)(void *pointer);
STATUS API(HostGetDevicePointer)(void **device, void *host, unsigned flags);
STATUS API(Free)(void *pointer);
STATUS API(FreeAsync)(void *pointer, STREAM stream);
STATUS API(FreeHost)(void *pointer);
STATUS API(MemGetInfo)(size_t *free, size_t *total);
STATUS API(MemPrefetchAsync)(const void *pointer, size_t size, int device, STREAM stream = 0);

STATUS API(Memcpy)(void *to, const void *from, size_t size, KIND kind);
STATUS API(MemcpyAsync)(void *to, const void *from, size_t size, KIND kind, STREAM stream = 0);
STATUS API(Memcpy2D)(void *to, size_t to_pitch, const void *from, size_t from_pitch, size_t width, size_t height,
                     KIND kind);
STATUS API(MemcpyPeer)(void *to, int to_device, const void *from, int from_device, size_t size);
STATUS API(Memset)(void *pointer, int value, size_t size);
STATUS API(MemsetAsync)(void *pointer, int value, size_t size, STREAM stream = 0);

STATUS API(GetSymbolAddress)(void **pointer, const void *symbol);
STATUS API(GetSymbolSize)(size_t *size, const void *symbol);
STATUS API(MemcpyToSymbol)(const void *symbol, const void *from, size_t size, size_t offset = 0,
                           KIND kind = API(MemcpyHostToDevice));
STATUS API(MemcpyFromSymbol)(void *to, const void *symbol, size_t size, size_t offset = 0,
                             KIND kind = API(MemcpyDeviceToHost));
STATUS API(MemcpyToSymbolAsync)(const void *symbol, const void *from, size_t size, size_t offset, KIND kind,
                                STREAM stream = 0);
STATUS API(MemcpyFromSymbolAsync)(void *to, const void *symbol, size_t size, size_t offset, KIND kind,
                                  STREAM stream = 0);

STATUS API(LaunchKernel)(const void *kernel, dim3 grid, dim3 block, void **arguments, size_t shared = 0,
                         STREAM stream = 0);
}

template <class T> STATUS API(Malloc)(T **pointer, size_t size) { return API(Malloc)((void **)pointer, size); }
template <class T> STATUS API(MallocAsync)(T **pointer, size_t size, STREAM stream) {
  return API(MallocAsync)((void **)pointer, size, stream);
}
template <class T> STATUS API(MallocPitch)(T **pointer, size_t *pitch, size_t width, size_t height) {
  return API(MallocPitch)((void **)pointer, pitch, width, height);
}
template <class T> STATUS API(MallocManaged)(T **pointer, size_t size, unsigned flags = API(MemAttachGlobal)) {
  return API(MallocManaged)((void **)pointer, size, flags);
}
template <class T> STATUS API(HostAlloc)(T **pointer, size_t size, unsigned flags) {
  return API(HostAlloc)((void **)pointer, size, flags);
}
template <class T> STATUS API(MallocHost)(T **pointer, size_t size, unsigned flags = 0) {
  return API(HostAlloc)((void **)pointer, size, flags);
}
template <class T> STATUS API(HostGetDevicePointer)(T **device, void *host, unsigned flags) {
  return API(HostGetDevicePointer)((void **)device, host, flags);
}
template <class T> STATUS API(GetSymbolAddress)(void **pointer, const T &symbol) {
  return API(GetSymbolAddress)(pointer, (const void *)&symbol);
}
template <class T> STATUS API(GetSymbolSize)(size_t *size, const T &symbol) {
  return API(GetSymbolSize)(size, (const void *)&symbol);
}
template <class T>
STATUS API(MemcpyToSymbol)(const T &symbol, const void *from, size_t size, size_t offset = 0,
                           KIND kind = API(MemcpyHostToDevice)) {
  return API(MemcpyToSymbol)((const void *)&symbol, from, size, offset, kind);
}
template <class T>
STATUS API(MemcpyFromSymbol)(void *to, const T &symbol, size_t size, size_t offset = 0,
                             KIND kind = API(MemcpyDeviceToHost)) {
  return API(MemcpyFromSymbol)(to, (const void *)&symbol, size, offset, kind);
}
template <class T>
STATUS API(MemcpyToSymbolAsync)(const T &symbol, const void *from, size_t size, size_t offset = 0,
                                KIND kind = API(MemcpyHostToDevice), STREAM stream = 0) {
  return API(MemcpyToSymbolAsync)((const void *)&symbol, from, size, offset, kind, stream);
}
template <class T>
STATUS API(MemcpyFromSymbolAsync)(void *to, const T &symbol, size_t size, size_t offset = 0,
                                  KIND kind = API(MemcpyDeviceToHost), STREAM stream = 0) {
  return API(MemcpyFromSymbolAsync)(to, (const void *)&symbol, size, offset, kind, stream);
}
template <class T>
STATUS API(LaunchKernel)(T *kernel, dim3 grid, dim3 block, void **arguments, size_t shared = 0, STREAM stream = 0) {
  return API(LaunchKernel)((const void *)kernel, grid, block, arguments, shared, stream);
}

#pragma pop_macro("KIND")
#pragma pop_macro("EVENT")
#pragma pop_macro("STREAM")
#pragma pop_macro("STATUS")
#pragma pop_macro("API")
