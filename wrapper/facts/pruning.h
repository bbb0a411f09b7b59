// Finds the operations of a flow that can affect nothing.
#pragma once

#include "operations.h"

#include <llvm/ADT/BitVector.h>

namespace hipcheck {

// Replaces with `Unknown` the integers of which nothing could be known anyway: counters, and if
// `computedAreBlank` whatever arithmetic has gone into.
void blankIntegers(Flow& flow, bool computedAreBlank);

class Liveness {
public:
  explicit Liveness(const Flow& flow);
  bool matters(const Operation& operation) const;

  // The locals whose address goes anywhere.
  llvm::BitVector addressed;

private:
  void mark(llvm::BitVector& set, unsigned index);
  void use(Operand operand, bool isAccess = false);
  void useOperands(const Operation& operation);

  llvm::BitVector registers, locals;
  bool changed = true;
};

} // namespace hipcheck
