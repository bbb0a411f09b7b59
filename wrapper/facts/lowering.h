// Lowers expressions to operations. `flow.cpp` walks the control-flow graph and says when.
#pragma once

#include "operations.h"

#include <clang/AST/StmtVisitor.h>

namespace hipcheck {

class Lowering : public clang::ConstStmtVisitor<Lowering, Operand> {
public:
  Lowering(Tree& tree, const clang::FunctionDecl* function, Flow& flow);

  // Where operations go.
  Block* block = nullptr;

  void enter();
  // Lowers an expression, unless that has been done.
  Operand value(const clang::Expr* expression);
  // Unknown if the expression has not been lowered.
  Operand known(const clang::Expr* expression) const;
  void declare(const clang::VarDecl* variable);
  void declareConstant(const clang::VarDecl* variable);
  void initialize(const clang::CXXCtorInitializer* initializer);
  void leave(const clang::ReturnStmt* exit);
  void give(const clang::Expr* result);
  void destroy(Operand object, const clang::CXXDestructorDecl* destructor, clang::SourceLocation location);
  void store(Operand address, Operand value, clang::QualType type, clang::SourceLocation location);
  void setVtable(const clang::CXXConstructorDecl* constructor);
  void watch(const clang::ValueDecl* variable);
  Operand addressOf(const clang::ValueDecl* variable, clang::SourceLocation location);
  Operand fieldOf(Operand object, const clang::FieldDecl* field) const;
  Operand baseOf(Operand object, const clang::CXXRecordDecl* derived, const clang::CXXRecordDecl* base) const;
  // Where the arms of `?:` leave their value.
  Operand slotOf(const clang::AbstractConditionalOperator* choice);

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
  Operand VisitArraySubscriptExpr(const clang::ArraySubscriptExpr* element);
  Operand VisitAbstractConditionalOperator(const clang::AbstractConditionalOperator* choice);
  Operand VisitMaterializeTemporaryExpr(const clang::MaterializeTemporaryExpr* temporary);
  Operand VisitCallExpr(const clang::CallExpr* call) { return lowerCall(call, {}); }
  Operand VisitCXXNewExpr(const clang::CXXNewExpr* allocation);
  Operand VisitCXXDeleteExpr(const clang::CXXDeleteExpr* deletion);
  Operand VisitAtomicExpr(const clang::AtomicExpr* atomic);

private:
  Operation& emit(Operation::Kind kind, clang::SourceLocation location, Operand first = {}, Operand second = {});
  Operand define(Operation& operation);
  Operand temporary(clang::SourceLocation location, const clang::ValueDecl* variable = nullptr);
  Operand load(Operand address, clang::QualType type, clang::SourceLocation location);
  Operand captured(const clang::FieldDecl* field, bool isIndirect, clang::SourceLocation location);
  Operand advance(Operand base, Operand count, int64_t stride);
  Operand compare(llvm::StringRef relation, Operand left, Operand right);
  Operand named(Operation::Kind kind, const clang::NamedDecl* declaration, Operand address = {});
  bool isWatched(const clang::NamedDecl* declaration) const;
  Operand evaluate(const clang::Expr* expression);
  Operand convertClass(const clang::CastExpr* cast, Operand object);
  Operand symbol(const clang::NamedDecl* declaration) { return {Operand::Symbol, tree.symbol(declaration)}; }
  bool isTracked(Operand address, clang::QualType type) const;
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
  void buildList(Operand object, clang::QualType type, llvm::ArrayRef<const clang::Expr*> elements,
                 const clang::FieldDecl* unionField, bool hasFiller);
  void buildClosure(Operand object, const clang::LambdaExpr* lambda);
  void construct(Operand object, const clang::CXXConstructExpr* construction);
  void copy(Operand to, Operand from, clang::QualType type, clang::SourceLocation location);
  Operand lowerCall(const clang::CallExpr* call, Operand result);
  Operation& call(Operand callee, Operand object, llvm::ArrayRef<const clang::Expr*> arguments,
                  clang::SourceLocation location);

  Tree& tree;
  clang::ASTContext& context;
  const clang::FunctionDecl* function;
  Flow& flow;
  llvm::DenseMap<const clang::Stmt*, Operand> values;
  llvm::DenseMap<const void*, Operand> slots;
  llvm::DenseMap<const clang::ValueDecl*, clang::FieldDecl*> captures;
  clang::FieldDecl* capturedThis = nullptr;
  // What `this` means in the default member initializers of an aggregate.
  std::optional<Operand> aggregate;
};

} // namespace hipcheck
