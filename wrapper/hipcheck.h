// The whole boundary between Rust and Clang. Facts cross it as JSON, in the shapes of `src/facts`, and lowered
// functions as the structs of `ir.h`.
#pragma once

#include "ir.h"

#ifdef __cplusplus
extern "C" {
#endif

typedef struct {
  const hc_text* data;
  size_t size;
} hc_texts;

// One pass over one unit, parsed.
typedef struct hc_tree hc_tree;

// The names that the facts are to be given in terms of.
typedef struct {
  // Symbols say whether they, and their template arguments, come from these namespaces.
  hc_texts namespaces;
  // Signatures of methods say what these member aliases of their class stand for.
  hc_texts aliases;
  // Files whose path within an include folder begins like this are a library's, as those in a system folder are.
  hc_texts library_prefixes;
  // An enumerator with one of these names keeps it when it is lowered, and signatures of methods say which of them
  // are macros.
  hc_texts watched_names;
} hc_vocabulary;

typedef enum {
  HC_ROOTS,
  HC_BODY,      // of a symbol
  HC_SIGNATURE, // of a symbol
  HC_LOWER,     // a symbol; the answer says whether `hc_lowered` has it
  HC_LAYOUT,    // of a type
  HC_EMISSION,
  HC_IR,
  // A plugin cannot ask the rest.
  HC_DIAGNOSTICS,
  HC_TRACE,
  HC_NAMES, // after all other facts, since it tells what they rest on
} hc_question;

// The answer lives until the next question.
hc_text hc_ask(hc_tree* tree, hc_question question, uint32_t id);

// It lives until the next question.
hc_function hc_lowered(const hc_tree* tree);

// A caller and a callee that overload resolution kept apart. It means the same in every run of one job.
typedef struct {
  uint32_t caller;
  uint32_t callee;
} hc_refusal;

typedef enum { HC_MISSING, HC_FILE, HC_FOLDER, HC_CONTENTS, HC_LISTING } hc_observation;

typedef struct {
  // For Clang's driver.
  hc_texts arguments;
  // Paths and contents, alternating. They hide real files.
  hc_texts virtual_files;
  // Paths and contents, alternating. They stand in for real files, under whatever name those are included.
  hc_texts edited_files;
  hc_vocabulary vocabulary;
  // A precompiled header to start from, or empty.
  hc_text precompiled;
  // With one, these directives stand in for the macros and forced includes of the arguments.
  hc_text predefines;
  // The `start` of each segment in its trace.
  const uint32_t* precompiled_segments;
  size_t precompiled_segment_count;
  // The value of `__COUNTER__` at its end, which Clang restores only when it validates the header.
  uint32_t precompiled_counter;
  // The trace is to have macros and pragmas, and not only includes.
  bool trace_macros;
  // The trace quotes the uses of this macro's value.
  hc_text watched_macro;
  // System folders that are no part of the toolchain, each ending in a slash.
  hc_texts library_folders;
  // Defined as 1 outside system headers, and undefined inside them. May be empty.
  hc_text user_macro;
  const hc_refusal* relaxed;
  size_t relaxed_count;
  // The tree is to become a precompiled header.
  bool prefix;
  // Instantiate a function only when its body is asked for.
  bool lazy;
  bool skip_device_bodies;
  // Targets are no part of a signature: redeclarations pool them, and overload resolution ignores them. The C++ that
  // `driver/syntax.cpp` describes is accepted, and `long double` on the device has the layout that it has on the host.
  bool like_nvcc;
  void* context;
  // Called for every question put to the file system. `data` goes with contents.
  void (*observe)(void* context, hc_observation observation, hc_text path, hc_text data);
  // Called with the contents of each real file, after `observe`. It may change them in place.
  void (*respell)(void* context, hc_text path, char* data, size_t size);
  // Called once, with the tree or else with the reason that there is none.
  void (*finish)(void* context, hc_tree* tree, hc_text error);
} hc_job;

void hc_parse(const hc_job* job);

// The bytes of the precompiled header. Fills `saved` with a number for each of the `count` symbols.
hc_text hc_save(hc_tree* tree, const uint32_t* symbols, uint64_t* saved, size_t count);

// Makes roots of what `hc_save` numbered.
void hc_restore(hc_tree* tree, const uint64_t* saved, size_t count);

typedef enum { HC_ERROR, HC_WARNING, HC_REMARK, HC_NOTE } hc_level;

typedef struct {
  hc_level level;
  hc_text message;
  // An empty path is no place.
  hc_text path;
  uint32_t offset;
  // A fix-it that replaces `removed` bytes at the place, unless both are empty.
  uint32_t removed;
  hc_text inserted;
} hc_diagnostic;

// What the plugin knows of the compile that loaded it.
typedef struct {
  hc_text source;
  hc_text cuid;
  // Empty in the host pass.
  hc_text architecture;
  bool hip;
  bool relocatable;
  bool xnack;
  // `--hipstdpar`
  bool standard_parallelism;
  hc_texts plugin_arguments;
  void* compiler;
  // Implemented by the plugin, since the command line links without it.
  hc_tree* (*open)(void* compiler, hc_vocabulary vocabulary);
  void (*diagnose)(void* compiler, const hc_diagnostic* diagnostic);
} hc_compile;

#ifdef __cplusplus
}
#endif
