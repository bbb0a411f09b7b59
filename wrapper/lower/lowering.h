// Lowers expressions to instructions. `graph.cpp` walks the control-flow graph and says when.
#pragma once

#include "../facts/tree.h"

#include <clang/AST/StmtVisitor.h>

namespace hipcheck {

class Lowering : public clang::ConstStmtVisitor<Lowering, Operand> {
public:
  Lowering(Tree& tree, const clang::FunctionDecl* function);

  // The block that an exception from a call goes to.
  unsigned handler = hc_none;

  void enter();
  // Lowers an expression, unless that has been done.
  Operand value(const clang::Expr* expression);
  // Unknown if the expression has not been lowered.
  Operand known(const clang::Expr* expression) const;
  void declare(const clang::VarDecl* variable);
  void declareConstant(const clang::VarDecl* variable);
  void initializeGlobal(const clang::VarDecl* variable, const clang::Expr* initializer);
  void initialize(const clang::CXXCtorInitializer* initializer);
  void leave(const clang::ReturnStmt* exit);
  void setResult(const clang::Expr* result);
  // The type may be an array's.
  void destroy(Operand object, clang::QualType type, clang::SourceLocation location, hc_call_kind kind = HC_PLAIN);
  void store(Operand address, Operand value, clang::QualType type, clang::SourceLocation location,
             hc_opcode opcode = HC_STORE);
  void setVtable(const clang::CXXConstructorDecl* constructor);
  Operand addressOf(const clang::ValueDecl* variable, clang::SourceLocation location);
  Operand fieldOf(Operand object, const clang::FieldDecl* field);
  Operand baseOf(Operand object, const clang::CXXRecordDecl* derived, const clang::CXXRecordDecl* base) const;
  // Leaves the value of an arm of `?:` where the whole expression takes it from.
  void chooseArm(const clang::AbstractConditionalOperator* choice, Operand value);

  // The expression that builds an object in place of `wrapper`, or null if it does so itself.
  static const clang::Expr* builder(const clang::Expr* wrapper);
  static bool isObject(const clang::Expr* expression);

  Operand VisitStmt(const clang::Stmt* node);
  Operand VisitDeclRefExpr(const clang::DeclRefExpr* name);
  Operand VisitCXXThisExpr(const clang::CXXThisExpr* self);
  Operand VisitMemberExpr(const clang::MemberExpr* access);
  Operand VisitCastExpr(const clang::CastExpr* cast);
  Operand VisitUnaryOperator(const clang::UnaryOperator* operation);
  Operand VisitBinaryOperator(const clang::BinaryOperator* operation);
  Operand VisitCompoundAssignOperator(const clang::CompoundAssignOperator* operation);
  Operand VisitArraySubscriptExpr(const clang::ArraySubscriptExpr* element);
  Operand VisitAbstractConditionalOperator(const clang::AbstractConditionalOperator* choice);
  Operand VisitMaterializeTemporaryExpr(const clang::MaterializeTemporaryExpr* temporary);
  Operand VisitCallExpr(const clang::CallExpr* call) { return lowerCall(call, {}); }
  Operand VisitCXXNewExpr(const clang::CXXNewExpr* allocation);
  Operand VisitCXXDeleteExpr(const clang::CXXDeleteExpr* deletion);
  Operand VisitAtomicExpr(const clang::AtomicExpr* atomic);

private:
  // In `instructions.cpp`.
  hc_instruction& emit(hc_opcode opcode, clang::SourceLocation location);
  // Gives the last instruction a result.
  Operand define();
  void markCapture(const clang::FieldDecl* field);
  hc_type typeOf(clang::QualType type) const;
  Operand local(clang::QualType type, clang::SourceLocation location, llvm::StringRef name = {});
  Operand load(Operand address, clang::QualType type, clang::SourceLocation location);
  void zero(Operand address, clang::QualType type);
  void declareStatic(const clang::VarDecl* variable);
  void copy(Operand to, Operand from, clang::QualType type, clang::SourceLocation location);
  Operand offset(Operand base, Operand index, int64_t stride, clang::SourceLocation location = {},
                 hc_opcode opcode = HC_OFFSET);
  // As `offset`, but with no instruction for a constant index.
  Operand advance(Operand base, Operand index, int64_t stride, clang::SourceLocation location = {},
                  hc_opcode opcode = HC_OFFSET);
  Operand binary(llvm::StringRef spelling, Operand left, Operand right, clang::QualType type,
                 clang::SourceLocation location);
  Operand convert(Operand value, clang::QualType from, clang::QualType to, clang::SourceLocation location);
  Operand number(int64_t value, clang::QualType type) const;

  // In `scalars.cpp`.
  Operand captured(const clang::FieldDecl* field, bool isIndirect, clang::SourceLocation location);
  Operand evaluate(const clang::Expr* expression);
  Operand read(const clang::CastExpr* cast, Operand address);
  Operand step(const clang::UnaryOperator* operation, Operand address);
  Operand pointerArithmetic(const clang::BinaryOperator* operation, Operand left, Operand right);
  Operand convertClass(const clang::CastExpr* cast, Operand object);
  clang::QualType slotTypeOf(const clang::AbstractConditionalOperator* choice) const;
  Operand symbol(const clang::NamedDecl* declaration) { return {HC_SYMBOL, tree.symbol(declaration)}; }
  // For an expression that several uses share, such as a default argument.
  template <class Lower> auto afresh(Lower lower) {
    auto outer = std::exchange(values, decltype(values)());
    auto result = lower();
    values = std::move(outer);
    return result;
  }

  // In `objects.cpp`.
  void into(Operand object, clang::QualType type, const clang::Expr* initializer);
  void build(Operand object, const clang::Expr* initializer);
  void buildArray(Operand object, clang::QualType type, llvm::ArrayRef<const clang::Expr*> elements, bool hasFiller);
  void buildList(Operand object, clang::QualType type, llvm::ArrayRef<const clang::Expr*> elements,
                 const clang::FieldDecl* unionField, bool hasFiller);
  void buildClosure(Operand object, const clang::LambdaExpr* lambda);
  void construct(Operand object, const clang::CXXConstructExpr* construction);

  // In `calls.cpp`.
  llvm::SmallVector<Operand> valuesOf(llvm::ArrayRef<const clang::Expr*> expressions);
  hc_call& call(Operand callee, Operand object, llvm::ArrayRef<Operand> arguments, clang::SourceLocation location);
  Operand lowerCall(const clang::CallExpr* call, Operand result);

  Tree& tree;
  clang::ASTContext& context;
  const clang::FunctionDecl* function;
  Function& lowered;
  llvm::DenseMap<const clang::Stmt*, Operand> values;
  llvm::DenseMap<const void*, Operand> slots;
  llvm::DenseMap<const clang::ValueDecl*, clang::FieldDecl*> captures;
  clang::FieldDecl* capturedThis = nullptr;
  // What `this` means in the default member initializers of an aggregate.
  std::optional<Operand> aggregate;
};

} // namespace hipcheck
