// Walks Clang's control-flow graph of a function, and has each element lowered.
#include "lowering.h"

#include <clang/Analysis/CFG.h>

using namespace clang;

namespace hipcheck {
namespace {

const Stmt* statementOf(const CFGElement& element) {
  std::optional<CFGStmt> statement = element.getAs<CFGStmt>();
  return statement ? statement->getStmt() : nullptr;
}

const VarDecl* declaredBy(const Stmt* node) {
  auto* statement = dyn_cast_or_null<DeclStmt>(node);
  return statement && statement->isSingleDecl() ? dyn_cast<VarDecl>(statement->getSingleDecl()) : nullptr;
}

const Stmt* throwIn(const CFGBlock& block) {
  for (const CFGElement& element : block)
    if (isa_and_nonnull<CXXThrowExpr>(statementOf(element))) return statementOf(element);
  return nullptr;
}

bool isFolded(const VarDecl* variable) { return variable->isConstexpr() && variable->getType()->isArithmeticType(); }

template <class Visit> void forEachNode(const Stmt* node, const Visit& visit) {
  if (!node) return;
  visit(node);
  for (const Stmt* child : node->children()) forEachNode(child, visit);
}

class GraphLowering {
public:
  GraphLowering(Tree& tree, const FunctionDecl* function, const CFG& graph)
      : context(tree.context), function(function), graph(graph), lowered(tree.lowered), lowering(tree, function) {}

  void run() {
    for (const CFGBlock* dispatch : graph.try_blocks()) dispatches[dispatch->getTerminatorStmt()] = dispatch;
    if (!dispatches.empty()) findHandlers(function->getBody(), nullptr);
    orderBlocks();
    for (const CFGBlock* block : order) survey(*block);
    lowering.enter();
    if (isa<CXXConstructorDecl>(function) && !lastBase) afterBases();
    size_t instructions = 0;
    for (const CFGBlock* block : order) {
      for (const CFGElement& element : *block) lower(element);
      lowered.blocks.push_back(finish(*block));
      lowered.blocks.back().instruction_count = lowered.instructions.size() - instructions;
      instructions = lowered.instructions.size();
    }
  }

private:
  void findHandlers(const Stmt* node, const CFGBlock* handler) {
    if (!node) return;
    if (handler) handlers[node] = handler;
    auto* attempt = dyn_cast<CXXTryStmt>(node);
    for (const Stmt* child : node->children())
      findHandlers(child, attempt && child == attempt->getTryBlock() ? dispatches.lookup(attempt) : handler);
  }

  // The graph makes a statement of its own for each variable of a declaration, so those go by their initializers.
  const CFGBlock* handlerOf(const Stmt* node) const {
    const VarDecl* variable = declaredBy(node);
    return handlers.lookup(variable ? variable->getInit() : node);
  }

  unsigned numberOf(const CFGBlock* block) const { return block ? numbers.lookup(block) : hc_none; }

  // Null where an edge is not taken.
  SmallVector<const CFGBlock*, 2> successorsOf(const CFGBlock& block) const {
    if (block.hasNoReturnElement() || throwIn(block)) return {};
    SmallVector<const CFGBlock*, 2> successors(block.succs());
    // The call itself says that the temporary may not have been made.
    if (block.getTerminator().isTemporaryDtorsBranch() && successors[0] && !successors[0]->hasNoReturnElement())
      successors.pop_back();
    // An exception that no handler takes is no return.
    if (isa_and_nonnull<CXXTryStmt>(block.getTerminatorStmt())) llvm::erase(successors, &graph.getExit());
    return successors;
  }

  void orderBlocks() {
    std::vector<std::pair<const CFGBlock*, SmallVector<const CFGBlock*, 2>>> stack;
    auto enter = [&](const CFGBlock* block) {
      if (!block || !numbers.try_emplace(block).second) return;
      stack.emplace_back(block, successorsOf(*block));
      for (const CFGElement& element : *block)
        if (const CFGBlock* handler = handlerOf(statementOf(element))) stack.back().second.push_back(handler);
    };
    // Last successor first, which keeps a loop's body ahead of what follows the loop.
    for (enter(&graph.getEntry()); !stack.empty();) {
      if (auto& [block, remaining] = stack.back(); !remaining.empty()) {
        enter(remaining.pop_back_val());
      } else {
        order.push_back(block);
        stack.pop_back();
      }
    }
    std::reverse(order.begin(), order.end());
    for (auto [number, block] : llvm::enumerate(order)) numbers[block] = number;
  }

  // The graph lists an initializer before the object that it initializes, so it has to wait.
  void postpone(const Expr* initializer) {
    for (; initializer && Lowering::isObject(initializer); initializer = Lowering::builder(initializer)) {
      postponed.insert(initializer);
      if (auto* list = dyn_cast<InitListExpr>(initializer); list && !list->isTransparent())
        for (const Expr* element : list->inits()) postpone(element);
    }
  }

  // What the compiler computes does not run.
  void skip(const Stmt* node) {
    forEachNode(node, [&](const Stmt* each) { postponed.insert(each); });
  }

  void surveyReturn(const Expr* result) {
    postpone(result);
    if (isa_and_nonnull<ExprWithCleanups>(result) && Lowering::isObject(result))
      forEachNode(result, [&](const Stmt* each) {
        if (isa<CXXBindTemporaryExpr>(each)) outlivingResult.insert(each);
      });
  }

  void survey(const CFGBlock& block) {
    if (block.getTerminator().isTemporaryDtorsBranch()) conditionalTemporaries.insert(block.getTerminatorStmt());
    if (auto* choice = dyn_cast_or_null<AbstractConditionalOperator>(block.getTerminatorStmt()))
      for (const Expr* arm : {choice->getTrueExpr(), choice->getFalseExpr()}) arms[arm->IgnoreParens()] = choice;
    for (const CFGElement& element : block) {
      if (auto member = element.getAs<CFGInitializer>()) {
        postpone(member->getInitializer()->getInit());
        if (member->getInitializer()->isBaseInitializer()) lastBase = member->getInitializer();
      }
      const Stmt* node = statementOf(element);
      if (const VarDecl* variable = declaredBy(node)) {
        postpone(variable->getInit());
        if (isFolded(variable)) skip(variable->getInit());
      }
      if (auto* constant = dyn_cast_or_null<ConstantExpr>(node); constant && constant->hasAPValueResult())
        if (constant->getType()->isIntegerType()) skip(constant->getSubExpr());
      if (auto* exit = dyn_cast_or_null<ReturnStmt>(node)) surveyReturn(exit->getRetValue());
      if (auto* allocation = dyn_cast_or_null<CXXNewExpr>(node)) postpone(allocation->getInitializer());
    }
  }

  void afterBases() {
    auto* constructor = cast<CXXConstructorDecl>(function);
    if (constructor->getParent()->isDynamicClass()) lowering.setVtable(constructor);
  }

  void destroyVariable(const VarDecl* variable) {
    if (variable->isNRVOVariable()) return;
    // `const std::string& name = make();`
    bool namesTemporary = variable->getType()->isReferenceType();
    lowering.destroy(lowering.addressOf(variable, {}), variable->getType().getNonReferenceType(),
                     variable->getLocation(), namesTemporary ? HC_DESTROY_TEMPORARY : HC_PLAIN);
  }

  void destroyTemporary(const CXXBindTemporaryExpr* temporary) {
    hc_call_kind kind = conditionalTemporaries.count(temporary) ? HC_DESTROY_TEMPORARY_IF_MADE : HC_DESTROY_TEMPORARY;
    // One that was built in another object's place has no address of its own.
    if (Operand object = lowering.known(temporary); object.isKnown())
      lowering.destroy(object, temporary->getType(), temporary->getExprLoc(), kind);
  }

  void lower(const CFGElement& element) {
    lowering.handler = numberOf(handlerOf(statementOf(element)));
    if (const Stmt* node = statementOf(element)) return lower(node);
    if (auto member = element.getAs<CFGInitializer>()) {
      lowering.initialize(member->getInitializer());
      if (member->getInitializer() == lastBase) afterBases();
    } else if (auto end = element.getAs<CFGAutomaticObjDtor>()) {
      destroyVariable(end->getVarDecl());
    } else if (auto end = element.getAs<CFGTemporaryDtor>()) {
      const CXXBindTemporaryExpr* temporary = end->getBindTemporaryExpr();
      outlivingResult.count(temporary) ? awaitingReturn.push_back(temporary) : destroyTemporary(temporary);
    } else if (auto end = element.getAs<CFGMemberDtor>()) {
      const FieldDecl* field = end->getFieldDecl();
      lowering.destroy(lowering.fieldOf({HC_THIS}, field), field->getType(), field->getLocation());
    } else if (auto end = element.getAs<CFGBaseDtor>()) {
      QualType base = end->getBaseSpecifier()->getType();
      Operand part = lowering.baseOf({HC_THIS}, cast<CXXMethodDecl>(function)->getParent(), base->getAsCXXRecordDecl());
      lowering.destroy(part, base, function->getLocation());
    }
  }

  void lower(const Stmt* node) {
    if (auto* expression = dyn_cast<Expr>(node)) {
      if (postponed.count(expression)) return;
      Operand value = lowering.value(expression);
      if (const AbstractConditionalOperator* choice = arms.lookup(expression)) lowering.chooseArm(choice, value);
    } else if (const VarDecl* variable = declaredBy(node)) {
      isFolded(variable) ? lowering.declareConstant(variable) : lowering.declare(variable);
    } else if (auto* exit = dyn_cast<ReturnStmt>(node)) {
      lowering.leave(exit);
      for (const CXXBindTemporaryExpr* temporary : std::exchange(awaitingReturn, {})) destroyTemporary(temporary);
    } else if (auto* assembly = dyn_cast<AsmStmt>(node)) {
      for (const Expr* output : assembly->outputs())
        lowering.store(lowering.value(output), {}, output->getType(), output->getExprLoc());
    }
  }

  // `case 2:`, or `case 2 ... 5:`
  hc_edge edgeToLabel(const CFGBlock* block) const {
    auto* label = dyn_cast_or_null<CaseStmt>(block->getLabel());
    if (!label) return {numberOf(block), false, 0, 0};
    auto valueOf = [&](const Expr* bound) {
      return bound->EvaluateKnownConstInt(context).extOrTrunc(64).getExtValue();
    };
    const Expr* high = label->caseStmtIsGNURange() ? label->getRHS() : label->getLHS();
    return {numberOf(block), true, valueOf(label->getLHS()), valueOf(high)};
  }

  // Temporaries of the condition may have been destroyed since it was computed.
  static const Expr* conditionOf(const CFGBlock& block) {
    if (const Expr* last = block.getLastCondition()) return last;
    auto* written = dyn_cast_or_null<ExprWithCleanups>(block.getTerminatorCondition());
    return written ? written->getSubExpr() : nullptr;
  }

  hc_block finish(const CFGBlock& block) {
    hc_block result{0, 0, HC_BRANCH, Operand(), hc_none};
    const Stmt* terminator = block.getTerminatorStmt();
    if (const Stmt* thrown = throwIn(block)) return {0, 0, HC_THROW, Operand(), numberOf(handlerOf(thrown))};
    if (&block == &graph.getExit()) result.terminator = HC_RETURN;
    if (block.hasNoReturnElement()) result.terminator = HC_UNREACHABLE;
    if (result.terminator != HC_BRANCH) return result;
    if (isa_and_nonnull<ForStmt, WhileStmt, CXXForRangeStmt>(terminator)) result.terminator = HC_LOOP_TEST;
    // The graph has no block for the first arm of `a ?: b`, and may leave out others.
    if (auto* choice = dyn_cast_or_null<AbstractConditionalOperator>(terminator)) {
      auto* reuse = dyn_cast<BinaryConditionalOperator>(choice);
      lowering.chooseArm(choice, reuse ? lowering.value(reuse->getTrueExpr()) : Operand());
    }

    SmallVector<const CFGBlock*, 2> successors = successorsOf(block);
    auto* selection = dyn_cast_or_null<SwitchStmt>(terminator);
    bool isTwoWay =
        successors.size() == 2 && !isa_and_nonnull<SwitchStmt, CXXTryStmt, CXXBindTemporaryExpr>(terminator);
    for (auto [index, successor] : llvm::enumerate(successors)) {
      if (!successor) continue;
      bool isLast = index + 1 == successors.size();
      bool isTakenOnZero = isTwoWay && isLast;
      lowered.edges.push_back(selection && !isLast ? edgeToLabel(successor)
                                                   : hc_edge{numberOf(successor), isTakenOnZero, 0, 0});
      ++result.edge_count;
    }
    const Expr* condition = selection ? selection->getCond() : isTwoWay ? conditionOf(block) : nullptr;
    if (auto* full = dyn_cast_or_null<ExprWithCleanups>(condition); full && !lowering.known(full).isKnown())
      condition = full->getSubExpr();
    if (condition && result.edge_count > 1) result.condition = lowering.known(condition);
    return result;
  }

  ASTContext& context;
  const FunctionDecl* function;
  const CFG& graph;
  Function& lowered;
  Lowering lowering;
  std::vector<const CFGBlock*> order;
  llvm::DenseMap<const CFGBlock*, unsigned> numbers;
  // The block that chooses among the handlers: by its `try`, and by each statement inside that.
  llvm::DenseMap<const Stmt*, const CFGBlock*> dispatches, handlers;
  llvm::DenseSet<const Stmt*> postponed, conditionalTemporaries;
  // The temporaries in `return f(T());`, whose call is postponed.
  llvm::DenseSet<const Stmt*> outlivingResult;
  std::vector<const CXXBindTemporaryExpr*> awaitingReturn;
  llvm::DenseMap<const Expr*, const AbstractConditionalOperator*> arms;
  const CXXCtorInitializer* lastBase = nullptr;
};

// As if it were a function. That of a pointer returns the first value, and any other stores it.
bool lowerInitializer(Tree& tree, const VarDecl* variable) {
  const Expr* initializer = variable->getAnyInitializer();
  if (!initializer) return false;
  Lowering lowering(tree, nullptr);
  const Type* element = variable->getType()->getBaseElementTypeUnsafe();
  bool isOfNumbers = element->isArithmeticType() || element->isEnumeralType();
  if (variable->getType()->isPointerType())
    lowering.setResult(initializer);
  else if (variable->getInitializingDeclaration()->hasConstantInitialization() ? !isOfNumbers
                                                                               : variable->isFileVarDecl())
    lowering.initializeGlobal(variable, initializer);
  else
    return false;
  tree.lowered.blocks.push_back({tree.lowered.instructions.size(), 0, HC_RETURN, Operand(), hc_none});
  return true;
}

} // namespace

bool lower(Tree& tree, const NamedDecl* symbol) {
  tree.lowered.clear();
  if (auto* variable = dyn_cast<VarDecl>(symbol)) return lowerInitializer(tree, variable);
  auto* function = cast<FunctionDecl>(symbol);
  auto* method = dyn_cast<CXXMethodDecl>(function);
  if (!function->hasBody(function) || function->isInvalidDecl() || (method && method->isLambdaStaticInvoker()))
    return false;
  CFG::BuildOptions options;
  options.AddInitializers = true;
  options.AddImplicitDtors = true;
  options.AddTemporaryDtors = true;
  options.setAllAlwaysAdd();
  std::unique_ptr<CFG> graph = CFG::buildCFG(function, function->getBody(), &tree.context, options);
  if (graph) GraphLowering(tree, function, *graph).run();
  return graph != nullptr;
}

} // namespace hipcheck
