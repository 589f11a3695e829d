#include "compiler/backend/cpu/Interleave.h"

#include "compiler/backend/Floats.h"

namespace winnow::backend {
namespace {

using namespace Halide;
using namespace Halide::Internal;

constexpr int usualTurns = 4;
/// A shorter chain, such as one exponential, overlaps with the next turn's by itself.
constexpr int longChain = 40;
/// Beyond this, registers run out and compiling slows.
constexpr size_t mostSteps = 320;
constexpr size_t fewSteps = 10;

/// What an expression reads.
class Reads : public IRGraphVisitor {
public:
  explicit Reads(const Expr &expression) { expression.accept(this); }

  [[nodiscard]] bool usesAny(const std::set<std::string> &names) const {
    return std::ranges::any_of(variables, [&](const auto &name) { return names.contains(name); });
  }

  std::set<std::string> variables;
  std::set<std::string> buffers;

private:
  using IRGraphVisitor::visit;

  void visit(const Variable *op) override { variables.insert(op->name); }
  void visit(const Load *op) override {
    buffers.insert(op->name);
    IRGraphVisitor::visit(op);
  }
};

struct Step {
  std::string name;
  Expr value;
  bool varies = false;    ///< From turn to turn.
  bool isCarried = false; ///< It reads what earlier turns may have stored.
  int depth = 0;          ///< The longest chain of steps that ends here.

  [[nodiscard]] Expr result() const { return Variable::make(value.type(), name); }
};

/// One turn of a loop, with a name for each operation on a vector of floats.
class Turn : private IRMutator {
public:
  static std::optional<Turn> of(const For *loop) {
    Turn turn(loop->name);
    if (!turn.take(loop->body) || !turn.store.defined())
      return std::nullopt;
    turn.findRunningSum(turn.classify());
    return turn;
  }

  [[nodiscard]] int depth() const {
    return steps.empty() ? 0 : std::ranges::max(steps, {}, &Step::depth).depth;
  }
  [[nodiscard]] size_t size() const { return std::ranges::count_if(steps, &Step::varies); }
  [[nodiscard]] bool isRunningSum() const { return addend.defined(); }

  /// `count` turns, from the one at `first`.
  [[nodiscard]] Stmt together(const Expr &first, int count) const {
    Names names(count);
    for (int turn = 0; turn < count; ++turn)
      names[turn][variable] = first + turn;
    Lets shared;
    for (const Step &step : steps)
      for (int turn = 0; !step.isCarried && turn < (step.varies ? count : 1); ++turn)
        shared.emplace_back(step.varies ? rename(step, turn, names)
                                        : std::pair(step.name, step.value));
    std::vector<Stmt> effects;
    for (int turn = 0; turn < count; ++turn) {
      for (const Stmt &prefetch : prefetches)
        effects.push_back(substitute(names[turn], prefetch));
      if (isRunningSum() && turn > 0)
        continue;
      Lets own;
      for (const Step &step : steps)
        if (step.isCarried && !isRunningSum())
          own.push_back(rename(step, turn, names));
      effects.push_back(isRunningSum() ? addTogether(names)
                                       : within(own, substitute(names[turn], store)));
    }
    return within(shared, Block::make(effects));
  }

private:
  using Lets = std::vector<std::pair<std::string, Expr>>;
  using Names = std::vector<std::map<std::string, Expr>>;

  explicit Turn(std::string variable) : variable(std::move(variable)) {}

  bool take(const Stmt &statement) {
    if (const auto *let = statement.as<LetStmt>()) {
      known[let->name] = bind(mutate(let->value));
      return take(let->body);
    }
    if (const auto *block = statement.as<Block>())
      return take(block->first) && take(block->rest);
    if (statement.as<Evaluate>() != nullptr) {
      prefetches.push_back(substitute(known, statement));
      return true;
    }
    const auto *op = statement.as<Store>();
    if (op == nullptr || store.defined() || op->value.type().is_scalar() ||
        !is_const_one(op->predicate))
      return false;
    store = Store::make(op->name, bind(mutate(op->value)), substitute(known, op->index), op->param,
                        op->predicate, op->alignment);
    return true;
  }

  Expr bind(const Expr &value) {
    if (value.as<Variable>() != nullptr || is_const(value))
      return value;
    return steps.emplace_back(Step{.name = unique_name('s'), .value = value}).result();
  }

  using IRMutator::mutate;
  using IRMutator::visit;

  Expr mutate(const Expr &expression) override {
    if (!expression.defined())
      return expression;
    // An address must keep its form, and a branch its contents.
    bool isWhole = expression.as<Load>() != nullptr || expression.as<Broadcast>() != nullptr ||
                   Call::as_intrinsic(expression, {Call::if_then_else}) != nullptr;
    Expr value = isWhole ? substitute(known, expression) : IRMutator::mutate(expression);
    bool isStep =
        value.type().is_vector() && (value.type().is_float() || value.as<Ramp>() != nullptr);
    return isStep ? bind(value) : value;
  }

  Expr visit(const Variable *op) override {
    return known.contains(op->name) ? known[op->name] : op;
  }

  Expr visit(const Let *op) override {
    known[op->name] = bind(mutate(op->value));
    Expr body = mutate(op->body);
    known.erase(op->name);
    return body;
  }

  /// Gives the names of what varies from turn to turn.
  std::set<std::string> classify() {
    std::map<std::string, const Step *> byName;
    std::set<std::string> varying{variable};
    for (Step &step : steps) {
      Reads reads(step.value);
      step.isCarried = reads.buffers.contains(store.as<Store>()->name);
      step.varies = step.isCarried || reads.usesAny(varying);
      for (const std::string &name : reads.variables) {
        if (auto earlier = byName.find(name); earlier != byName.end()) {
          step.isCarried |= earlier->second->isCarried;
          step.depth = std::max(step.depth, earlier->second->depth);
        }
      }
      if (step.varies) {
        ++step.depth;
        varying.insert(step.name);
      }
      byName[step.name] = &step;
    }
    return varying;
  }

  /// In a running sum only two steps are carried: loading a fixed place, and adding to that.
  void findRunningSum(const std::set<std::string> &varying) {
    if (std::ranges::count_if(steps, &Step::isCarried) != 2)
      return;
    const auto *written = store.as<Store>();
    const Step &loading = *std::ranges::find_if(steps, &Step::isCarried);
    const auto *load = loading.value.as<Load>();
    const Call *sum = Call::as_intrinsic(steps.back().value, {Call::strict_add});
    if (load != nullptr && sum != nullptr && equal(written->value, steps.back().result()) &&
        equal(sum->args[0], loading.result()) && !equal(sum->args[1], loading.result()) &&
        equal(load->index, written->index) && !Reads(written->index).usesAny(varying)) {
      total = loading.value;
      addend = sum->args[1];
    }
  }

  static std::pair<std::string, Expr> rename(const Step &step, int turn, Names &names) {
    Expr value = substitute(names[turn], step.value);
    // Positions follow from the first turn's by one addition, where a broadcast takes three.
    if (const auto *ramp = step.value.as<Ramp>(); ramp != nullptr && turn > 0) {
      Expr ahead = simplify(substitute(names[turn], ramp->base) - substitute(names[0], ramp->base));
      if (is_const(ahead) && is_const(ramp->stride) && ahead.type().is_scalar())
        value = names[0][step.name] + Broadcast::make(ahead, ramp->lanes);
    }
    std::string name = step.name + "." + std::to_string(turn);
    names[turn][step.name] = Variable::make(value.type(), name);
    return {name, value};
  }

  /// Adds the turns' terms in pairs, and only then to the total.
  [[nodiscard]] Stmt addTogether(const Names &names) const {
    std::deque<Expr> terms;
    for (const auto &turn : names)
      terms.push_back(substitute(turn, addend));
    for (; terms.size() > 1; terms.erase(terms.begin(), terms.begin() + 2))
      terms.push_back(floats::add(terms[0], terms[1]));
    const auto *op = store.as<Store>();
    return Store::make(op->name, floats::add(total, terms.front()), op->index, op->param,
                       op->predicate, op->alignment);
  }

  static Stmt within(const Lets &lets, Stmt body) {
    for (const auto &[name, value] : reverse_view(lets))
      body = LetStmt::make(name, value, body);
    return body;
  }

  std::string variable;
  std::map<std::string, Expr> known;
  std::vector<Step> steps;
  std::vector<Stmt> prefetches;
  Stmt store;
  Expr total, addend; ///< Those of a running sum.
};

class Interleave : public IRMutator {
  using IRMutator::visit;

  Stmt visit(const LetStmt *op) override {
    if (op->value.type() != Int(32))
      return IRMutator::visit(op);
    ScopedBinding bounded(bounds, op->name, constant_integer_bounds(op->value, bounds));
    return IRMutator::visit(op);
  }

  Stmt visit(const For *op) override {
    std::optional<Turn> turn = Turn::of(op);
    if (!turn) {
      ScopedValue nested(isNested, true);
      return IRMutator::visit(op);
    }
    std::optional<int64_t> extent = as_const_int(op->extent);
    int count = turnsAtOnce(*turn, extent);
    if (count < 2 || constant_integer_bounds(op->extent, bounds) < count)
      return op;
    std::string group = op->name + ".group";
    Expr groups = simplify(max(op->extent, 0) / count);
    Stmt whole = For::make(group, 0, groups, ForType::Serial, op->partition_policy, op->device_api,
                           turn->together(op->min + Variable::make(Int(32), group) * count, count));
    Expr next = simplify(op->min + groups * count);
    if (!extent)
      return Block::make(whole, For::make(op->name, next, op->extent - groups * count, op->for_type,
                                          op->partition_policy, op->device_api, op->body));
    int rest = static_cast<int>(*extent % count);
    return rest == 0 ? whole : Block::make(whole, turn->together(next, rest));
  }

  [[nodiscard]] int turnsAtOnce(const Turn &turn, std::optional<int64_t> extent) const {
    // A few steps are worth repeating for the loop's own cost, if no second loop need follow.
    bool isWorthIt = turn.depth() >= longChain ||
                     (isNested && (turn.isRunningSum() || (extent && turn.size() <= fewSteps)));
    int most = static_cast<int>(std::min<size_t>(mostSteps / (turn.size() + 1), usualTurns + 1));
    if (!isWorthIt || most < 2)
      return 1;
    if (extent && *extent <= most)
      return static_cast<int>(*extent);
    for (int count : {usualTurns, usualTurns + 1, usualTurns - 1})
      if (extent && count <= most && *extent % count == 0)
        return count;
    return std::min(most, usualTurns);
  }

  Scope<ConstantInterval> bounds;
  bool isNested = false;
};

} // namespace

std::unique_ptr<IRMutator> interleavingPass() { return std::make_unique<Interleave>(); }

} // namespace winnow::backend
