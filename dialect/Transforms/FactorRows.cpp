#include "dialect/Passes.h"
#include "dialect/Support/Masks.h"

using namespace mlir;

namespace winnow::ir {

#define GEN_PASS_DEF_FACTORROWS
#include "dialect/Passes.h.inc"

namespace {

/// Bounds the search through a formula, which may share subterms.
constexpr unsigned maxDepth = 8;

/// Finds the matrices whose rows hold two values each, and does their arithmetic on those two.
class TwoValues {
public:
  explicit TwoValues(TermBuilder &terms) : terms(terms) {}

  void visit(MapOp map) {
    terms.moveTo(map);
    Node node = terms.open(map);
    Axis columns = node.result.axes.back();
    Term mask;
    SmallVector<Term> yes;
    SmallVector<Term> no;
    bool savesWork = false;
    for (const Term &input : node.inputs) {
      std::optional<Choice> choice = choiceOf(input, columns);
      if (!choice || (mask.value && choice->mask.value && choice->mask != mask))
        return;
      mask = mask.value ? mask : choice->mask;
      yes.push_back(choice->yes);
      no.push_back(choice->no);
      savesWork |= known.contains(input.value) && !input.element().isInteger(1);
    }
    if (!mask.value)
      return;
    Choice choice{.mask = mask, .yes = terms.rebuild(node, yes), .no = terms.rebuild(node, no)};
    Value value = node.result.value;
    if (savesWork && isa<FloatType>(node.result.element()))
      value = terms.replace(node, terms.select(mask, choice.yes, choice.no));
    known.try_emplace(value, node.result.axes, choice);
  }

private:
  /// `yes` and `no` are the same in every column. If they are one value, there is no mask.
  struct Choice {
    Term mask, yes, no;
  };

  std::optional<Choice> choiceOf(const Term &term, Axis columns) {
    if (!term.has(columns))
      return Choice{.mask = {}, .yes = term, .no = term};
    if (auto found = known.find(term.value);
        found != known.end() && term.axes.back() == columns && term.axes.front() != columns) {
      const auto &[axes, choice] = found->second;
      return Choice{.mask = choice.mask.renamed(axes, term.axes),
                    .yes = choice.yes.renamed(axes, term.axes),
                    .no = choice.no.renamed(axes, term.axes)};
    }
    if (!term.element().isInteger(1))
      return std::nullopt;
    return Choice{.mask = term, .yes = terms.like(term, 1), .no = terms.like(term, 0)};
  }

  TermBuilder &terms;
  DenseMap<Value, std::pair<Axes, Choice>> known;
};

/// Takes out of a sum along the rows of a matrix what is the same in every column.
class RowSum {
public:
  RowSum(TermBuilder &terms, ReduceOp sum) : terms(terms), node(terms.open(sum)) {}

  void factor() {
    terms.moveTo(node.op);
    Pieces pieces = piecesOf(node.inputs.front(), 0);
    if (llvm::any_of(pieces, isBare))
      return;
    Term total = terms.like(node.result, 0);
    for (const Piece &piece : pieces)
      total = terms.add(total, sumOf(piece));
    terms.replace(node, total);
  }

private:
  /// `scale(factor, rest)` where `mask` holds, and 0 elsewhere. The last two may be missing.
  struct Piece {
    Term factor, rest, mask;
  };
  using Pieces = SmallVector<Piece, 2>;

  /// Whether nothing could be taken out. A difference of such, as of logits and their largest,
  /// would lose digits if it were summed in parts.
  static bool isBare(const Piece &piece) { return piece.rest.value && piece.factor.is(1); }

  bool takesPass(const Piece &piece) {
    return piece.rest.value && !(piece.mask.value && onlyColumnOf(terms, piece.mask, columns));
  }

  Pieces piecesOf(const Term &term, unsigned depth) {
    if (!term.has(columns))
      return term.is(0) ? Pieces() : Pieces{{.factor = term, .rest = {}, .mask = {}}};
    std::optional<Node> map = depth < maxDepth ? terms.open(term) : std::nullopt;
    std::optional<Pieces> pieces = map ? split(*map, depth + 1) : std::nullopt;
    if (pieces && llvm::count_if(*pieces, [&](const Piece &x) { return takesPass(x); }) <= 1)
      return *pieces;
    return {{.factor = terms.like(term, 1), .rest = term, .mask = {}}};
  }

  std::optional<Pieces> split(const Node &map, unsigned depth) {
    if (map.fn() == Fn::Neg)
      return negated(piecesOf(map.inputs[0], depth));
    if (map.fn() == Fn::Scale)
      return scaled(piecesOf(map.inputs[0], depth), map.inputs[1]);
    Pieces first;
    Pieces second;
    if (map.fn() == Fn::Add || map.fn() == Fn::Sub) {
      first = piecesOf(map.inputs[0], depth);
      second = piecesOf(map.inputs[1], depth);
      second = map.fn() == Fn::Sub ? negated(second) : second;
    } else if (map.fn() == Fn::Select && map.inputs[0].has(columns)) {
      first = masked(piecesOf(map.inputs[1], depth), map.inputs[0]);
      second = masked(piecesOf(map.inputs[2], depth), terms.map(Fn::Not, map.inputs[0]));
    } else {
      return std::nullopt;
    }
    first.append(second);
    return llvm::any_of(first, isBare) ? std::nullopt : std::optional(first);
  }

  Pieces scaled(Pieces pieces, const Term &slope) {
    for (Piece &piece : pieces) {
      // A slope may be infinite where `rest` is zero, so it cannot move past that.
      if (piece.rest.value)
        piece.rest = terms.map(Fn::Scale, {piece.rest, slope});
      else if (slope.has(columns))
        piece.rest = slope;
      else
        piece.factor = terms.map(Fn::Scale, {piece.factor, slope});
    }
    return pieces;
  }

  Pieces negated(Pieces pieces) {
    for (Piece &piece : pieces)
      if (isBare(piece))
        piece.rest = terms.map(Fn::Neg, piece.rest);
      else
        piece.factor = terms.map(Fn::Neg, piece.factor);
    return pieces;
  }

  Pieces masked(Pieces pieces, const Term &mask) {
    for (Piece &piece : pieces)
      piece.mask = piece.mask.value ? terms.map(Fn::And, {piece.mask, mask}) : mask;
    return pieces;
  }

  Term sumOf(const Piece &piece) {
    Term mask = piece.mask.value ? piece.mask : terms.constant(terms.builder.getI1Type(), 1);
    Term zero = terms.like(piece.factor, 0);
    if (!piece.rest.value)
      return terms.map(Fn::Scale, {countWhere(terms, mask, columns, zero.element()), piece.factor});
    if (std::optional<Term> column = onlyColumnOf(terms, mask, columns))
      return terms.map(Fn::Scale,
                       {terms.select(terms.inRange(*column, columns->extent), piece.factor, zero),
                        terms.gather(piece.rest, Binding{.axis = columns, .index = *column})});
    Term rest =
        hidesOnlyZeros(mask, piece.rest) ? piece.rest : terms.select(mask, piece.rest, zero);
    Term total = terms.reduce(Reduction::Sum, rest, columns);
    // A mask that holds nowhere also hides an infinite factor.
    return terms.select(terms.map(Fn::And, {terms.like(mask, piece.mask.value ? 1 : 0),
                                            terms.map(Fn::Eq, {total, zero})}),
                        zero, terms.map(Fn::Scale, {piece.factor, total}));
  }

  bool hidesOnlyZeros(const Term &mask, const Term &values) {
    std::optional<Node> test = terms.open(mask);
    return test && test->fn() == Fn::Ne && test->inputs[0] == values && test->inputs[1].is(0);
  }

  TermBuilder &terms;
  Node node;
  Axis columns = node.dropped().front();
};

struct FactorRows : impl::FactorRowsBase<FactorRows> {
  void runOnOperation() override {
    OpBuilder builder(&getContext());
    TermBuilder terms(builder, getOperation().getLoc());
    TwoValues twoValues(terms);
    for (MapOp map : collect<MapOp>(getOperation()))
      if (rankOf(map) == 2 && map.getFn() != Fn::Copy)
        twoValues.visit(map);
    for (ReduceOp sum : collect<ReduceOp>(getOperation()))
      if (sum.getKind() == Reduction::Sum && sum.getSubscripts() == "ij->i" &&
          isa<FloatType>(sum.getType().getElementType()))
        RowSum(terms, sum).factor();
  }
};

} // namespace
} // namespace winnow::ir
