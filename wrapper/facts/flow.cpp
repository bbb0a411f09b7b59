// Walks Clang's control-flow graph of a function, and has each element lowered.
#include "lowering.h"

#include <clang/Analysis/CFG.h>
#include <llvm/ADT/PostOrderIterator.h>

using namespace clang;

namespace hipcheck {
namespace {

class FlowBuilder {
public:
  FlowBuilder(Tree& tree, const FunctionDecl* function, const CFG& graph)
      : context(tree.context), function(function), graph(graph), lowering(tree, function, flow) {}

  Flow build() {
    orderBlocks();
    flow.blocks.resize(order.size());
    lowering.block = &flow.blocks.front();
    for (const CFGBlock* block : order) survey(*block);
    lowering.enter();
    if (auto* constructor = dyn_cast<CXXConstructorDecl>(function); constructor && !lastBase) afterBases();
    for (auto [block, lowered] : llvm::zip(order, flow.blocks)) {
      lowering.block = &lowered;
      for (const CFGElement& element : *block) lower(element);
      connect(*block, lowered);
    }
    return std::move(flow);
  }

private:
  static bool stops(const CFGBlock& block) {
    return block.hasNoReturnElement() || llvm::any_of(block, [](const CFGElement& element) {
             std::optional<CFGStmt> statement = element.getAs<CFGStmt>();
             return statement && isa<CXXThrowExpr>(statement->getStmt());
           });
  }

  void orderBlocks() {
    // Last successor first, which keeps a loop's body ahead of what follows the loop.
    std::vector<std::pair<const CFGBlock*, unsigned>> stack;
    auto enter = [&](const CFGBlock* block) {
      if (block && numbers.try_emplace(block).second) stack.emplace_back(block, stops(*block) ? 0 : block->succ_size());
    };
    for (enter(&graph.getEntry()); !stack.empty();) {
      auto& [block, remaining] = stack.back();
      if (remaining) {
        enter(block->succ_begin()[--remaining]);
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

  static bool isFolded(const VarDecl* variable) {
    return variable->isConstexpr() && variable->getType()->isArithmeticType();
  }

  // What the compiler computes does not run.
  void skip(const Stmt* node) {
    if (!node) return;
    if (auto* expression = dyn_cast<Expr>(node)) postponed.insert(expression);
    for (const Stmt* child : node->children()) skip(child);
  }

  void survey(const CFGBlock& block) {
    if (auto* choice = dyn_cast_or_null<AbstractConditionalOperator>(block.getTerminatorStmt()))
      for (const Expr* arm : {choice->getTrueExpr(), choice->getFalseExpr()}) arms[arm->IgnoreParens()] = choice;
    for (const CFGElement& element : block) {
      if (auto member = element.getAs<CFGInitializer>()) {
        postpone(member->getInitializer()->getInit());
        if (member->getInitializer()->isBaseInitializer()) lastBase = member->getInitializer();
      }
      const Stmt* node = element.getAs<CFGStmt>() ? element.castAs<CFGStmt>().getStmt() : nullptr;
      if (const VarDecl* variable = declaredBy(node)) {
        postpone(variable->getInit());
        if (isFolded(variable)) skip(variable->getInit());
      }
      if (auto* constant = dyn_cast_or_null<ConstantExpr>(node); constant && constant->hasAPValueResult())
        if (constant->getType()->isIntegerType()) skip(constant->getSubExpr());
      if (auto* exit = dyn_cast_or_null<ReturnStmt>(node)) postpone(exit->getRetValue());
      if (auto* allocation = dyn_cast_or_null<CXXNewExpr>(node)) postpone(allocation->getInitializer());
      if (auto* lambda = dyn_cast_or_null<LambdaExpr>(node); lambda && lambda->isMutable())
        for (const LambdaCapture& capture : lambda->captures())
          if (capture.capturesVariable() && isa<VarDecl>(capture.getCapturedVar()))
            lowering.watch(capture.getCapturedVar());
    }
  }

  static const VarDecl* declaredBy(const Stmt* node) {
    auto* statement = dyn_cast_or_null<DeclStmt>(node);
    return statement && statement->isSingleDecl() ? dyn_cast<VarDecl>(statement->getSingleDecl()) : nullptr;
  }

  void afterBases() {
    auto* constructor = cast<CXXConstructorDecl>(function);
    if (constructor->getParent()->isDynamicClass()) lowering.setVtable(constructor);
  }

  void lower(const CFGElement& element) {
    const Operand self{Operand::This};
    if (auto statement = element.getAs<CFGStmt>()) return lower(statement->getStmt());
    if (auto member = element.getAs<CFGInitializer>()) {
      lowering.initialize(member->getInitializer());
      if (member->getInitializer() == lastBase) afterBases();
    } else if (auto end = element.getAs<CFGAutomaticObjDtor>()) {
      const VarDecl* variable = end->getVarDecl();
      if (!variable->isNRVOVariable())
        lowering.destroy(lowering.addressOf(variable, {}), destructorOf(variable->getType()), variable->getLocation());
    } else if (auto end = element.getAs<CFGMemberDtor>()) {
      const FieldDecl* field = end->getFieldDecl();
      lowering.destroy(lowering.fieldOf(self, field), destructorOf(field->getType()), field->getLocation());
    } else if (auto end = element.getAs<CFGBaseDtor>()) {
      QualType base = end->getBaseSpecifier()->getType();
      Operand part = lowering.baseOf(self, cast<CXXMethodDecl>(function)->getParent(), base->getAsCXXRecordDecl());
      lowering.destroy(part, destructorOf(base), function->getLocation());
    }
  }

  static const CXXDestructorDecl* destructorOf(QualType type) {
    const CXXRecordDecl* record = type->getAsCXXRecordDecl();
    return record ? record->getDestructor() : nullptr;
  }

  void lower(const Stmt* node) {
    if (auto* expression = dyn_cast<Expr>(node)) {
      if (postponed.count(expression)) return;
      Operand value = lowering.value(expression);
      if (const AbstractConditionalOperator* choice = arms.lookup(expression))
        lowering.store(lowering.slotOf(choice), value, context.VoidPtrTy, {});
    } else if (const VarDecl* variable = declaredBy(node)) {
      isFolded(variable) ? lowering.declareConstant(variable) : lowering.declare(variable);
    } else if (auto* exit = dyn_cast<ReturnStmt>(node)) {
      lowering.leave(exit);
    } else if (auto* assembly = dyn_cast<AsmStmt>(node)) {
      for (const Expr* output : assembly->outputs())
        if (Operand address = lowering.value(output); address.kind == Operand::Local)
          lowering.store(address, {}, output->getType(), {});
    }
  }

  std::optional<int64_t> labelOf(const CFGBlock& block) const {
    auto* label = dyn_cast_or_null<CaseStmt>(block.getLabel());
    if (!label || label->caseStmtIsGNURange()) return std::nullopt;
    return label->getLHS()->EvaluateKnownConstInt(context).extOrTrunc(64).getExtValue();
  }

  void connect(const CFGBlock& block, Block& lowered) {
    lowered.returns = &block == &graph.getExit();
    if (stops(block)) return;
    const Stmt* terminator = block.getTerminatorStmt();
    lowered.testsLoop = isa_and_nonnull<ForStmt, WhileStmt, CXXForRangeStmt>(terminator);
    // In case the graph leaves an arm out.
    if (auto* choice = dyn_cast_or_null<AbstractConditionalOperator>(terminator))
      lowering.store(lowering.slotOf(choice), {}, context.VoidPtrTy, {});
    auto* selection = dyn_cast_or_null<SwitchStmt>(terminator);
    bool isBranch = !selection && block.succ_size() == 2;
    for (auto [index, successor] : llvm::enumerate(block.succs())) {
      if (!successor.getReachableBlock()) continue;
      bool isLast = index + 1 == block.succ_size();
      std::optional<int64_t> when = selection && !isLast ? labelOf(*successor) : std::nullopt;
      lowered.successors.emplace_back(numbers[successor], isBranch && isLast ? 0 : when);
    }
    const Expr* condition = selection ? selection->getCond() : isBranch ? block.getLastCondition() : nullptr;
    if (condition && lowered.successors.size() > 1) lowered.condition = lowering.known(condition);
  }

  ASTContext& context;
  const FunctionDecl* function;
  const CFG& graph;
  Flow flow;
  Lowering lowering;
  std::vector<const CFGBlock*> order;
  llvm::DenseMap<const CFGBlock*, unsigned> numbers;
  llvm::DenseSet<const Expr*> postponed;
  llvm::DenseMap<const Expr*, const AbstractConditionalOperator*> arms;
  const CXXCtorInitializer* lastBase = nullptr;
};

// As if it were a function that returns the variable's first value.
void writeInitializer(Tree& tree, Json& json, const VarDecl* variable) {
  const Expr* initializer = variable->getAnyInitializer();
  if (!initializer || !variable->getType()->isPointerType()) return json.value(nullptr);
  Flow flow;
  Lowering lowering(tree, nullptr, flow);
  lowering.block = &flow.blocks.emplace_back();
  lowering.block->returns = true;
  lowering.give(initializer);
  json.object([&] { flow.write(tree, json); });
}

} // namespace

void writeFlow(Tree& tree, Json& json, const NamedDecl* symbol) {
  if (auto* variable = dyn_cast<VarDecl>(symbol)) return writeInitializer(tree, json, variable);
  auto* function = cast<FunctionDecl>(symbol);
  auto* method = dyn_cast<CXXMethodDecl>(function);
  if (!function->hasBody(function) || function->isInvalidDecl() || (method && method->isLambdaStaticInvoker()))
    return json.value(nullptr);
  CFG::BuildOptions options;
  options.AddInitializers = true;
  options.AddImplicitDtors = true;
  options.setAllAlwaysAdd();
  std::unique_ptr<CFG> graph = CFG::buildCFG(function, function->getBody(), &tree.context, options);
  if (!graph) return json.value(nullptr);
  json.object([&] { FlowBuilder(tree, function, *graph).build().write(tree, json); });
}

} // namespace hipcheck
