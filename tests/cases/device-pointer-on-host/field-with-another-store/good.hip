// Each field gets device memory in one place, and the host's in a way that is easy to overlook.
#include <hip/hip_runtime.h>

float table[4];

struct Listed { float* data; };
Listed fallback = {table};
void reserve(Listed& it) { (void)hipMalloc(&it.data, 16); }
float first(const Listed& it) { return it.data[0]; }

struct Filled { float* data; };
void load(float** into);
void reserve(Filled& it) { (void)hipMalloc(&it.data, 16); }
void restore(Filled& it) { load(&it.data); }
float first(const Filled& it) { return it.data[0]; }

struct Foreign { float* data; };
void open(Foreign*);
void reserve(Foreign& it) { (void)hipMalloc(&it.data, 16); }
void restore(Foreign& it) { open(&it); }
float first(const Foreign& it) { return it.data[0]; }

struct View { float* data; size_t size; };
struct Owner { View view; };
void reserve(Owner& it) { (void)hipMalloc(&it.view.data, 16); }
void restore(Owner& it) { it.view = View{table, 4}; View other{table, 4}; it.view = other; }
float first(const Owner& it) { return it.view.data[0]; }
