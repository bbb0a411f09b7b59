// Strings across the C boundary and into JSON.
#pragma once

#include "../hipcheck.h"

#include <llvm/ADT/ArrayRef.h>
#include <llvm/Support/JSON.h>

namespace hipcheck {

using Json = llvm::json::OStream;

inline llvm::StringRef view(hc_text text) { return {text.data, text.size}; }
inline llvm::ArrayRef<hc_text> view(hc_texts texts) { return {texts.data, texts.size}; }
inline hc_text text(llvm::StringRef string) { return {string.data(), string.size()}; }

// False is the reader's default, and leaving it out halves the facts.
inline void flag(Json& json, llvm::StringRef name, bool value) {
  if (value) json.attribute(name, true);
}

template <class Write> void member(Json& json, llvm::StringRef name, Write write) {
  json.attributeBegin(name);
  write();
  json.attributeEnd();
}

template <class Range> void list(Json& json, llvm::StringRef name, const Range& values) {
  if (values.empty()) return;
  json.attributeArray(name, [&] {
    for (const auto& value : values) json.value(value);
  });
}

// Writes one object for each item.
template <class Range, class Write> void objects(Json& json, llvm::StringRef name, const Range& items, Write write) {
  if (items.begin() == items.end()) return;
  json.attributeArray(name, [&] {
    for (const auto& item : items) json.object([&] { write(item); });
  });
}

} // namespace hipcheck
