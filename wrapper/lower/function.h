// Holds the parts of a function while it is lowered, and until Rust has read them.
#pragma once

#include "../hipcheck.h"

#include <llvm/ADT/APSInt.h>
#include <llvm/ADT/ArrayRef.h>
#include <llvm/Support/Allocator.h>

#include <vector>

namespace hipcheck {

// An lvalue, or a prvalue of class type, lowers to its address.
struct Operand : hc_operand {
  Operand(hc_base base = HC_UNKNOWN, unsigned index = 0, int64_t offset = 0)
      : hc_operand{base, index, offset, hc_none} {}

  static Operand integer(int64_t value) { return {HC_INTEGER, 0, value}; }
  // Unknown if it needs more than 64 bits.
  static Operand integer(const llvm::APSInt& value) {
    bool fits = (value.isSigned() ? value.getSignificantBits() : value.getActiveBits()) <= 64;
    return fits ? integer(value.extOrTrunc(64).getExtValue()) : Operand();
  }
  bool isKnown() const { return base != HC_UNKNOWN; }
  bool isNumber() const { return base == HC_INTEGER || base == HC_FLOAT; }

  Operand operator+(int64_t bytes) const {
    Operand moved = *this;
    if (isKnown()) moved.offset += bytes;
    return moved;
  }
};

struct Function {
  hc_operands keep(llvm::ArrayRef<Operand> operands) {
    auto* kept = arena.Allocate<hc_operand>(operands.size());
    std::copy(operands.begin(), operands.end(), kept);
    return {kept, operands.size()};
  }

  hc_function view() const {
    return {blocks.data(), blocks.size(), instructions.data(), instructions.size(), edges.data(),
            edges.size(),  locals.data(), locals.size(),       registerCount};
  }

  // The next function reuses the memory.
  void clear() {
    blocks.clear();
    instructions.clear();
    edges.clear();
    locals.clear();
    registerCount = 0;
    arena.Reset();
  }

  std::vector<hc_block> blocks;
  std::vector<hc_instruction> instructions;
  std::vector<hc_edge> edges;
  std::vector<hc_local> locals;
  unsigned registerCount = 0;
  llvm::BumpPtrAllocator arena;
};

} // namespace hipcheck
