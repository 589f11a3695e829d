#include "runtime/modules/BigFloats.h"

#include <boost/multiprecision/mpfr.hpp>

#include <cmath>
#include <limits>
#include <numbers>
#include <vector>

namespace winnow::runtime {
namespace {

using boost::multiprecision::mpz_int;
using Big = boost::multiprecision::number<boost::multiprecision::mpfr_float_backend<0>,
                                          boost::multiprecision::et_off>;
using Point = std::vector<Big>;

long bitsIn(std::size_t words) { return static_cast<long>(words - 1) * wordBits; }
int digitsIn(std::size_t words) {
  return static_cast<int>(std::ceil(static_cast<double>(bitsIn(words)) * std::log10(2))) + 1;
}
void usePrecisionOf(std::size_t words) { Big::thread_default_precision(digitsIn(words)); }

Big load(std::span<const std::uint32_t> words) {
  mpz_int whole;
  mpz_import(whole.backend().data(), words.size() - 1, 1, sizeof words[0], 0, 0, &words[1]);
  Big size;
  mpfr_set_z_2exp(size.backend().data(), whole.backend().data(), -bitsIn(words.size()), MPFR_RNDN);
  return words[0] == 0 ? size : -size;
}

void store(const Big &value, std::span<std::uint32_t> words) {
  mpz_int whole;
  mpfr_get_z(whole.backend().data(), ldexp(value, bitsIn(words.size())).backend().data(),
             MPFR_RNDZ);
  const std::size_t used = (mpz_sizeinbase(whole.backend().data(), 2) + wordBits - 1) / wordBits;
  std::ranges::fill(words, 0);
  mpz_export(words.last(used).data(), nullptr, 1, sizeof words[0], 0, 0, whole.backend().data());
  words[0] = value < 0 ? 1 : 0;
}

Point load(BigPoints points, std::size_t row) {
  Point point;
  for (std::size_t axis = 0; axis < points.dimensions; ++axis)
    point.push_back(load(points.coordinate(row * points.dimensions + axis)));
  return point;
}

template <typename Vector>
auto dot(const Vector &a, const Vector &b) {
  typename Vector::value_type sum = 0;
  for (std::size_t axis = 0; axis < a.size(); ++axis)
    sum += a[axis] * b[axis];
  return sum;
}

Point scaled(Point point, const Big &factor) {
  for (Big &coordinate : point)
    coordinate *= factor;
  return point;
}

/// Möbius addition, arranged so that it loses no more bits than the depth of its operands.
Point add(const Point &x, const Point &y) {
  Point sum = x;
  for (std::size_t axis = 0; axis < x.size(); ++axis)
    sum[axis] += y[axis];
  const Big gap = dot(sum, sum);
  const Big room = 1 - dot(x, x);
  for (std::size_t axis = 0; axis < x.size(); ++axis)
    sum[axis] = room * sum[axis] + gap * x[axis];
  return scaled(sum, 1 / (gap + room * (1 - dot(y, y))));
}

/// `branch.onward`, under an isometry that takes `branch.back` to the unit vector `behind`.
std::vector<double> turned(const Branch &branch, const std::vector<double> &behind) {
  std::vector<double> onward(branch.onward, branch.onward + behind.size());
  std::vector<double> mirror(branch.back, branch.back + behind.size());
  // Of Householder's two mirrors, this is the one whose normal is not a small difference.
  const double sign = dot(mirror, behind) < 0 ? -1 : 1;
  for (std::size_t axis = 0; axis < mirror.size(); ++axis)
    mirror[axis] += sign * behind[axis];
  const double share = 2 * dot(mirror, onward) / dot(mirror, mirror);
  for (std::size_t axis = 0; axis < mirror.size(); ++axis)
    onward[axis] = sign * (share * mirror[axis] - onward[axis]);
  return onward;
}

bool layDown(std::span<const Branch> branches, BigPoints points) noexcept try {
  usePrecisionOf(points.words);
  std::fill_n(points.data, points.count * points.dimensions * points.words, 0);
  const Branch *last = nullptr;
  Point start;
  std::vector<double> behind;
  Big radius;
  for (const Branch &branch : branches) {
    if (last == nullptr || last->length != branch.length)
      radius = tanh(Big(branch.length) / 2);
    if (last == nullptr || last->from != branch.from) {
      start = load(points, branch.from);
      behind.assign(branch.back, branch.back + points.dimensions);
      if (branch.behind >= 0) {
        const Point seen = add(scaled(start, -1), load(points, branch.behind));
        std::ranges::transform(scaled(seen, 1 / sqrt(dot(seen, seen))), behind.begin(),
                               [](const Big &x) { return x.convert_to<double>(); });
      }
    }
    const std::vector<double> onward = turned(branch, behind);
    const Point step(onward.begin(), onward.end());
    const Point end = add(start, scaled(step, radius / sqrt(dot(step, step))));
    for (std::size_t axis = 0; axis < end.size(); ++axis)
      store(end[axis], points.coordinate(branch.to * points.dimensions + axis));
    last = &branch;
  }
  return true;
} catch (const std::exception &) {
  return false;
}

/// A point, and the log of 1 - |x|^2.
struct Placed {
  Placed(BigPoints points, std::size_t row) : point(load(points, row)) {
    long exponent = 0;
    const Big room = 1 - dot(point, point);
    const double fraction = mpfr_get_d_2exp(&exponent, room.backend().data(), MPFR_RNDN);
    logRoom = fraction > 0 ? std::log(fraction) + static_cast<double>(exponent) * std::numbers::ln2
                           : std::numeric_limits<double>::quiet_NaN();
  }

  Point point;
  double logRoom;
};

/// Only the differences need every bit. Each is rounded as it is made, in `gap`.
double distance(const Placed &x, const Placed &y, mpfr_ptr gap) {
  double sum = 0; // Of the squares, in units of 4^top.
  long top = 0;
  for (std::size_t axis = 0; axis < x.point.size(); ++axis) {
    mpfr_sub(gap, x.point[axis].backend().data(), y.point[axis].backend().data(), MPFR_RNDF);
    if (mpfr_zero_p(gap))
      continue;
    long exponent = 0;
    const double fraction = mpfr_get_d_2exp(&exponent, gap, MPFR_RNDZ);
    const long highest = sum == 0 ? exponent : std::max(top, exponent);
    sum = std::scalbln(sum, 2 * (top - highest)) +
          std::scalbln(fraction * fraction, 2 * (exponent - highest));
    top = highest;
  }
  const double logSinh = // Of half the distance.
      (std::log(sum) - x.logRoom - y.logRoom) / 2 + static_cast<double>(top) * std::numbers::ln2;
  return 2 * (logSinh > 20 ? logSinh + std::numbers::ln2 : std::asinh(std::exp(logSinh)));
}

bool measure(BigPoints points, std::span<const std::int32_t> rows, std::size_t first,
             std::size_t end, double *distances) noexcept try {
  usePrecisionOf(points.words);
  std::vector<Placed> from;
  for (const std::int32_t row : rows)
    from.emplace_back(points, row);
  Big gap(0, std::numeric_limits<double>::max_digits10);
  for (std::size_t column = first; column < end; ++column) {
    const Placed to(points, column);
    for (std::size_t row = 0; row < rows.size(); ++row)
      distances[row * points.count + column] = distance(from[row], to, gap.backend().data());
  }
  return true;
} catch (const std::exception &) {
  return false;
}

bool spell(std::span<const std::uint32_t> coordinate, char *text) noexcept try {
  usePrecisionOf(coordinate.size());
  mpfr_snprintf(text, coordinate.size() * bytesToSpellWord, "%.*Rf", digitsIn(coordinate.size()),
                load(coordinate).backend().data());
  return true;
} catch (const std::exception &) {
  return false;
}

} // namespace

const BigFloatModule winnow_big_floats{layDown, measure, spell};

} // namespace winnow::runtime
